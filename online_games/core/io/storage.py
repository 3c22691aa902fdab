"""Stored files: written whole or not at all, and stamped with a format version."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from online_games.core import limits
from online_games.core.errors import InputError

PathLike = str | os.PathLike[str]


def write_whole(path: PathLike, content: bytes) -> None:
    """Replace the file in one step, so that a kill leaves either the earlier file or the new one."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def stamped(kind: str, version: int, fields: dict[str, Any]) -> dict[str, Any]:
    return {"format": f"online-games/{kind}", "format_version": version, **fields}


def check_stamp(document: Any, kind: str, version: int) -> None:
    if not isinstance(document, dict) or document.get("format") != f"online-games/{kind}":
        raise InputError(f"not an online-games {kind} file")
    if limits.whole_number("format_version", document.get("format_version")) > version:
        raise InputError(
            f"its format version is {document['format_version']}, newer than the {version} that this release "
            "reads; upgrade online-games"
        )


def write_document(path: PathLike, document: dict[str, Any]) -> None:
    # One field a line: readable, without a line for each number.
    try:
        lines = [f" {json.dumps(key)}: {json.dumps(value, allow_nan=False)}" for key, value in document.items()]
    except TypeError as error:
        raise InputError(f"{path} can hold only settings that are numbers, text, lists and dicts: {error}") from None
    content = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
    if len(content) > limits.STORED_FILE_BYTES:
        raise InputError(f"{path} would pass the limit of {limits.STORED_FILE_BYTES // 2**20} MiB; use a smaller game")
    write_whole(path, content)


@contextmanager
def reading_document(path: PathLike, kind: str, version: int) -> Iterator[dict[str, Any]]:
    """Yield the document. Whatever the block finds missing or malformed in it is reported as damage to the file."""
    limits.check_file(Path(path), limits.STORED_FILE_BYTES)
    try:
        document = json.loads(Path(path).read_bytes())
        check_stamp(document, kind, version)
        yield document
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise InputError(f"{path}: this {kind} file is truncated or damaged ({error!r})") from None
