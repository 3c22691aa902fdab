"""The bytes or the text of a user's file, which may be compressed."""

import io
import zipfile
from functools import partial
from itertools import islice
from pathlib import Path

from online_games.core import limits
from online_games.core.errors import InputError
from online_games.tables.options import ReadOptions

_BLOCK_BYTES = 2**16


def opening_of(path: Path) -> str:
    """Enough of the file to tell its format, whatever its encoding."""
    return _blocks(path, 1).decode("ascii", "ignore").replace("\0", "")


def bytes_of(path: Path) -> bytes:
    content = _blocks(path, limits.TABLE_FILE_BYTES // _BLOCK_BYTES + 1)
    if len(content) > limits.TABLE_FILE_BYTES:
        raise InputError(
            f"{path}, once decompressed, is past the file size limit of {limits.TABLE_FILE_BYTES // 2**20} MiB; cut it "
            "down or split it"
        )
    return content


def text_of_file(path: Path, options: ReadOptions) -> str:
    content = io.BytesIO(bytes_of(path))
    try:
        return io.TextIOWrapper(content, options.encoding or "utf-8").read().removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"{path}: unknown `encoding` {options.encoding!r}; try utf-8, cp1252 or utf-16") from None
    except ValueError:
        raise InputError(
            f"{path} is not {options.encoding or 'UTF-8'} text. If it is a workbook, save the sheet as CSV. For "
            f"Western Windows {options.advice('encoding', 'cp1252')}, and for Excel's Unicode text utf-16 in its place"
        ) from None


def has_suffix(path: Path, suffix: str) -> bool:
    """Whether the file has this suffix, perhaps before that of a compression, as `birds.csv.gz` has `.csv`."""
    from fsspec.utils import infer_compression

    return (Path(path.stem) if infer_compression(path.name) else path).suffix.lower() == suffix


def _blocks(path: Path, count: int) -> bytes:
    import fsspec  # not at the top, since every env imports this module

    limits.check_file(path, limits.TABLE_FILE_BYTES)
    try:
        is_archive = has_suffix(path, ".tar") or has_suffix(path, ".tgz") or _files_in_zip(path) > 1
        with fsspec.core.OpenFile(fsspec.filesystem("file"), str(path.absolute()), compression="infer") as file:
            content = b"".join(islice(iter(partial(file.read, _BLOCK_BYTES), b""), count))
    except Exception as error:  # each compression has errors of its own
        raise InputError(f"{path} cannot be read, or is not compressed as its suffix says: {error}") from None
    if is_archive:
        raise InputError(f"{path} is an archive of files; unpack it, and pass the one that holds the table")
    return content


def _files_in_zip(path: Path) -> int:
    """Counts the files, since fsspec would silently read only the first. The folder that macOS adds is left out."""
    if path.suffix.lower() != ".zip":
        return 0
    with zipfile.ZipFile(path) as archive:
        return sum(not name.startswith("__MACOSX/") for name in archive.namelist())
