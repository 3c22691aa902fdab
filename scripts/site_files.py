"""MkDocs hooks that bring the README, the changelog, the examples and the docstrings into the site."""

import json
from pathlib import Path

from mkdocs.structure.files import File

from api_links import LINK, links_in

ROOT = Path(__file__).parent.parent


def on_files(files, config):
    files.append(File.generated(config, "index.md", abs_src_path=str(ROOT / "README.md")))
    files.append(File.generated(config, "CHANGELOG.md", abs_src_path=str(ROOT / "CHANGELOG.md")))
    for path in (ROOT / "examples").rglob("*"):
        if path.suffix in (".py", ".txt", ".yml", ".ipynb"):
            files.append(File.generated(config, path.relative_to(ROOT).as_posix(), abs_src_path=str(path)))
    return files


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri == "api.md":
        markdown = "\n## ".join(map(with_docstrings, markdown.split("\n## ")))
    return markdown.replace("](docs/", "](").replace("../examples/", "examples/")


def with_docstrings(section):
    """In the site, the links lead to docstrings below the section's table, and not to the source."""
    docstrings = []
    for link in links_in(section):
        members = [word for word in link.words if isinstance(link.target, type) and hasattr(link.target, word)]
        options = {
            "members": members or False,
            "inherited_members": members,
            "merge_init_into_class": bool(link.arguments),
        }
        docstrings.append(f"\n::: {link.path}\n    options: {json.dumps(options)}\n")
    linked = LINK.sub(lambda found: f"{found[0].partition('](')[0]}][{next(links_in(found[0])).path}]", section)
    return linked + "".join(docstrings)
