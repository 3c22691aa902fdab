"""The stated limits, and the checks on sizes. docs/limits.md lists them."""

import numbers
from pathlib import Path

from online_games.core.errors import InputError

TABLE_CELLS = 2**26
EXPERTS = 100_000
HORIZON = 10_000_000
NOISE = 100
SWITCHES = 1000
PATH_CELLS = 2**22
REAL_HORIZON = 10_000
REAL_DIMENSIONS = 16
BATCH_CELLS = 2**25
PAIR_CELLS = 2**32
HISTORY_CELLS = 2**20
PROMPT_TABLE_CELLS = 4096
ROUNDING_CELLS = 2**24
TRANSCRIPT_CELLS = 2**25
COMPARISON_ROUNDS = 2**24
TABLE_FILE_BYTES = 64 * 2**20
STORED_FILE_BYTES = 256 * 2**20
JOBS = 1024
DEFAULT_BUDGET = 20_000_000


def whole_number(name: str, value: object, least: int = 1, most: int | None = None) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, at least {least}; got {value!r}")
    if most is not None and int(value) > most:
        raise InputError(f"{name} is {int(value):,}, past the limit of {most:,}; use a smaller one")
    return int(value)


def check_table_size(name: str, rows: int, columns: int) -> None:
    if rows * columns > TABLE_CELLS:
        raise InputError(f"{name} is past the limit of {TABLE_CELLS:,} table cells (rows × columns); use a smaller one")


def checked_history(observation: str, size: int, content: str, items: str) -> int:
    if size > HISTORY_CELLS:
        raise InputError(
            f'observation="{observation}" would hold {content}, past the limit of {HISTORY_CELLS:,} numbers; use a '
            f"shorter horizon or fewer {items}"
        )
    return size


def check_file(path: Path, most_bytes: int) -> None:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > most_bytes:
        raise InputError(f"{path} is past the file size limit of {most_bytes // 2**20} MiB; cut it down or split it")
