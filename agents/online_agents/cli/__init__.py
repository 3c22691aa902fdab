"""The `online-games` command. Commands import what they need when they run, so that only training pays for torch."""

import sys
import warnings

import typer

from online_agents.cli import attack, audit, benchmark, claims, demo, grade, solve, train
from online_agents.cli.failures import reporting_failures
from online_agents.cli.flag_groups import with_flag_groups
from online_games import BudgetExceeded, InputError
from online_games.interface.files import printable, sigterm_as_ctrl_c
from online_games.interface.games import MissingExtra

app = typer.Typer(help="Online learning games, with agents graded against the true optimum.", add_completion=False)
_COMMANDS = (
    solve.solve,
    attack.attack,
    claims.check,
    claims.growth,
    audit.audit,
    train.train,
    grade.compare,
    grade.play,
    demo.demo,
    benchmark.benchmark,
    benchmark.agents,
)
for _command in _COMMANDS:
    app.command()(reporting_failures(with_flag_groups(_command)))


@sigterm_as_ctrl_c()
def main() -> None:
    """A user's error or a warning is one line on standard error."""
    warnings.formatwarning = lambda message, *_, **__: f"warning: {_one_line(message)}\n"
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        sys.exit(typer.main.get_command(app).main(sys.argv[1:] or ["--help"], "online-games", standalone_mode=False))
    except typer.Abort:
        _fail("stopped", 130)
    except (InputError, BudgetExceeded, MissingExtra, OSError) as error:
        _fail(str(error), 1)
    except MemoryError:
        _fail("out of memory; use a smaller game or a smaller --budget", 1)
    except Exception as error:
        if not hasattr(error, "format_message"):  # Typer does not export the class of its usage errors
            raise
        _fail(f"{error.format_message()} (see --help)", 2)


def _one_line(message: object) -> str:
    return printable(" ".join(str(message).split()))


def _fail(message: str, status: int) -> None:
    typer.echo(f"error: {_one_line(message)}", err=True)
    sys.exit(status)
