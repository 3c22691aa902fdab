"""The training loop: it keeps the best agent, saves as it goes, and resumes."""

import shlex
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from online_agents import store
from online_agents.agent import Agent
from online_agents.training.methods import Regimen
from online_games.core import storage
from online_games.core.errors import InputError, require_extra
from online_games.core.players import AnyGame
from online_games.core.transcript import Transcript
from online_games.search.grading import Figure, Grade

_SECONDS_BETWEEN_SAVES = 15


@dataclass(frozen=True)
class Run:
    """What `train` returns. `score` and `optimum` are None where only bounds are known; `to_dict` has those."""

    agent: Agent
    curve: list[tuple[int, float]]  # (steps, score) at each grading
    _settings: dict[str, Any]
    _grade: Grade
    _optimum: Figure

    @property
    def score(self) -> float | None:
        return self._grade.score.number

    @property
    def optimum(self) -> float | None:
        return self._optimum.number

    @property
    def transcript(self) -> Transcript | None:
        """The game behind the score."""
        return self._grade.transcript

    def to_dict(self) -> dict[str, Any]:
        figures = self._grade.score.fields("score") | self._optimum.fields("optimum")
        return {**self._settings, **figures, "beside": self._grade.beside, "curve": self.curve}


class Session:
    """One call of `train`. `settings` are what a resumed run must share with the saved one."""

    def __init__(self, regimen: Regimen, game: AnyGame, settings: dict[str, Any], out: Path | None) -> None:
        self._regimen, self._trainee, self._game, self._out = regimen, regimen.trainee, game, out
        self._settings = {"game": game.settings(), **settings, "opponent": regimen.opponent}
        self._curve: list[tuple[int, float]] = []
        self._best: tuple[float, Agent] | None = None

    def resume(self) -> None:
        assert self._out is not None
        agent = store.load_agent(self._out)
        with store.description(self._out) as saved:
            for key, value in self._settings.items():
                if saved[key] != value and key not in ("most_steps", "command"):
                    raise InputError(f"cannot resume: its {key} is {saved[key]!r:.200}, not {value!r:.200}")
            self._trainee.restore(store.read_tensors(self._out, saved["checkpoint"]), saved["steps"])
            self._curve = [(steps, score) for steps, score in saved["curve"] if steps < saved["steps"]]
        agent.name = "agent"
        self._best = self._regimen.measure(agent), agent

    def run(self, progress: bool, tensorboard: bool) -> Run:
        """On Ctrl-C or an error, the best agent so far is saved before the exception goes on."""
        regimen, trainee, most = self._regimen, self._trainee, self._settings["most_steps"]
        log = self._open_log() if tensorboard else None
        best = self._measure()
        self._save(regimen.quick_grade)  # so that an unwritable directory shows up now
        saved_at = time.monotonic()
        try:
            with tqdm(total=most, initial=trainee.steps, unit=" steps", disable=not progress, leave=False) as bar:
                while True:
                    bar.set_description(f"kept {best:.4g}, optimum {regimen.optimum}", refresh=False)
                    bar.update(min(trainee.steps, most) - bar.n)
                    if log:
                        log.record("grade/score", self._curve[-1][1])
                        log.record("grade/kept", best)
                        log.dump(trainee.steps)
                    if trainee.steps >= most or regimen.is_optimal(best):
                        break
                    if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                        self._save(regimen.quick_grade)
                        saved_at = time.monotonic()
                    regimen.advance(most)
                    best = self._measure()
                bar.set_description("grading")
                run = self._graded(regimen.grade)
            self._write(run)
            return run
        except BaseException:
            self._save(regimen.quick_grade)
            raise
        finally:
            if log:
                log.close()

    def _measure(self) -> float:
        """Grade the network as it stands, and return the measure of the agent that is kept."""
        agent = self._trainee.frozen()
        measure = self._regimen.measure(agent)
        if self._best is None or self._regimen.replaces(measure, self._best[0]):
            self._best = measure, agent
        self._curve.append((self._trainee.steps, measure))
        return self._best[0]

    def _graded(self, grade: Any) -> Run:
        assert self._best is not None
        agent = self._best[1]
        settings = {**self._settings, "steps": self._trainee.steps}
        return Run(agent.for_game(self._game), list(self._curve), settings, grade(agent), self._regimen.optimum)

    def _save(self, grade: Any) -> None:
        if self._out is not None:
            self._write(self._graded(grade))

    def _write(self, run: Run) -> None:
        if self._out is None:
            return
        store.save_agent(self._out, run.agent, run.to_dict(), self._trainee.checkpoint())
        storage.write_whole(self._out / "sb3_model.zip", self._trainee.sb3_zip(run.agent))
        if run.transcript is None:
            (self._out / "hardest.json").unlink(missing_ok=True)
        else:
            run.transcript.save(self._out / "hardest.json")

    def _open_log(self) -> Any:
        require_extra("tensorboard", "tensorboard")
        from stable_baselines3.common.logger import configure

        assert self._out is not None
        folder = self._out / "tensorboard"
        for stale in () if self._best else folder.glob("events.out.tfevents.*"):  # from the run being overwritten
            stale.unlink()
        log = configure(str(folder), ["tensorboard"])
        self._trainee.model.set_logger(log)
        return log


def command_line(role: str, game: AnyGame | None, flags: dict[str, Any]) -> str | None:
    """The command that repeats a run, if its game and its opponent can be named on a command line."""
    if game is not None:
        flags = {key.removeprefix("n_"): value for key, value in game.settings().items()} | flags
    if not isinstance(flags.get("opponent"), str | None) or flags.get("hypotheses", "").startswith("table:"):
        return None
    words = ["online-games", "train", role]
    for name, value in flags.items():
        if value is not None and value is not False:
            words += ["--" + name.replace("_", "-"), *([] if value is True else [str(value)])]
    return shlex.join(words)
