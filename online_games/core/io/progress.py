"""Progress bars, which appear on a terminal or in a notebook and never in a log."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(*arguments: Any, wanted: bool = True, **options: Any) -> tqdm:
    """A tqdm bar with these arguments, which is disabled unless it is `wanted` and someone can see it."""
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return tqdm(*arguments, disable=not (wanted and is_watched), leave=False, **options)
