"""The links of docs/api.md, each of which names an object and leads to the file that defines it."""

import importlib
import re
from typing import NamedTuple

LINK = re.compile(r"\[`(\w+)(?:\(([^)]*)\))?`\]\(\.\./(?:agents/)?([\w/]+?)(?:/__init__)?\.py\)")


class Link(NamedTuple):
    module: str
    name: str
    arguments: list[str]
    words: list[str]  # those in code on the link's line, which may name the object's members

    @property
    def path(self):
        return f"{self.module}.{self.name}"

    @property
    def target(self):
        return getattr(importlib.import_module(self.module), self.name)


def links_in(markdown):
    for line in markdown.splitlines():
        for name, arguments, path in LINK.findall(line):
            words = re.findall(r"`(\w+)`", LINK.sub("", line))
            yield Link(path.replace("/", "."), name, re.findall(r"\w+", arguments), words)
