"""Tells the user's own code from ours and from installed packages, and finds the line at which it failed."""

import sys
import sysconfig
import traceback
from pathlib import Path

from online_games import LearnerFailed

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_OURS = ("online_games", "online_agents")


def is_users(module: str, file: str | None) -> bool:
    package = module.partition(".")[0]
    if file is None:
        return package not in sys.stdlib_module_names and (package == module or package not in sys.modules)
    is_installed = {"site-packages", "dist-packages"} & set(Path(file).parts) or _STANDARD_LIBRARY in Path(file).parents
    return not is_installed and package not in _OURS


def place_of(failure: LearnerFailed) -> str | None:
    """The last line of the user's code that the error went through, or else of the library that we called.

    None if the learner returned an invalid answer. The place is cached on the failure, since pickling drops the cause.
    """
    if "place" not in vars(failure):
        of_user, of_library, library = None, None, None
        for frame, line in traceback.walk_tb(getattr(failure.__cause__, "__traceback__", None)):
            module, code = frame.f_globals.get("__name__", ""), frame.f_code
            package, place = module.partition(".")[0], f"{code.co_filename}, line {line}, in {code.co_name}"
            if is_users(module, frame.f_globals.get("__file__")):
                of_user = place
            elif package not in _OURS and package == (library := library or package):
                of_library = place
        vars(failure)["place"] = of_user or of_library
    return vars(failure)["place"]
