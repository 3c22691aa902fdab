"""The training loop: it keeps the best agent, saves as it goes, and resumes."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from online_agents import store
from online_agents.agent import Agent
from online_agents.grading import reports
from online_agents.training.method import Method, hardest_of
from online_agents.training.settings import Settings
from online_games.interface.classification import ClassificationGame
from online_games.interface.files import data_frame, progress_bar, storage
from online_games.interface.games import ROUNDING, Grade, InputError, Player, Transcript, game_fields, require_extra
from online_games.interface.search import play

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

_SECONDS_BETWEEN_SAVES = 15
_MAY_DIFFER = ("most_steps", "command", "fixed_opponent", "opponent_is_spec")  # between a run and its resumption


@dataclass(frozen=True, repr=False)
class Run:
    """What `train` returns.

    Attributes:
        agent: The best agent of the run.
        curve: The steps and the score at each grading.
        hardest: The hardest sequence that the agent or any search found.
    """

    agent: Agent
    curve: list[tuple[int, float]]
    hardest: Transcript | None
    _settings: dict[str, Any]
    _grade: Grade
    _optimum: Grade

    @property
    def score(self) -> float | None:
        """An adversary's one deterministic episode, or a learner's worst case. None if only bounds are known.

        Against a random learner it is None, and `to_dict()["beside"]` holds the mean of 100 episodes.
        """
        return self._grade.number

    @property
    def optimum(self) -> float | None:
        """The opponent's worst case for an adversary, or the game's value for a learner. None if only bounded."""
        return self._optimum.number

    @property
    def transcript(self) -> Transcript | None:
        """The game behind the score or, against a random learner, one of the games."""
        return self._grade.transcript

    def to_dict(self) -> dict[str, Any]:
        """The settings, the score and the optimum with their bounds, and the curve."""
        grades = self._grade.fields("score") | self._optimum.fields("optimum")
        return {**self._settings, **grades, "beside": dict(self._grade.beside), "curve": self.curve}

    def to_frame(self) -> "pandas.DataFrame":
        """The learning curve as a table, which needs pandas.

        It has a row for each grading, with `steps` and `score`. The columns `game`, `role`, `opponent` and `seed` let
        the frames of several runs be joined.
        """
        run = {"game": str(self.agent.game)} | {key: self._settings[key] for key in ("role", "opponent", "seed")}
        return data_frame([run | {"steps": steps, "score": score} for steps, score in self.curve])

    def plot(self, path: storage.PathLike | None = None) -> "Figure":
        """The learning curve as a Matplotlib figure, which is also saved if you give the path of a PNG or SVG file."""
        from online_agents.grading.plots import plot_curves

        return plot_curves([self.to_dict()], path)

    def __repr__(self) -> str:
        return f"<Run of the {self.agent.role} in {self.agent.game}: score {self._grade}, optimum {self._optimum}>"

    def _repr_html_(self) -> str:
        return reports.runs_table([self.to_dict()]).html()


def _has_spec(player: object) -> bool:
    return isinstance(player, Player) and player.spec is not None


class Session:
    """One call of `train`."""

    def __init__(self, method: Method, settings: Settings) -> None:
        self._method, self._trainee, self._out = method, method.trainee, settings.out
        encoding = method.trainee.encoding
        self._game = settings.game or ClassificationGame()  # a generalist is stored as an agent of the default game
        # A resumed run must share these with the saved one.
        self._settings: dict[str, Any] = {**game_fields(self._game), "role": encoding.role}
        self._settings |= {"observation": encoding.observation, "network": method.trainee.network}
        self._settings |= {"regimen": method.name, "seed": settings.seed}
        self._settings |= {"most_steps": settings.steps or method.default_steps, "command": settings.command_line()}
        self._settings |= {"opponent": method.opponent, "fixed_opponent": settings.opponent is not None}
        self._settings["opponent_is_spec"] = isinstance(settings.opponent, str) or _has_spec(settings.opponent)
        self._curve: list[tuple[int, float]] = []
        self._best: tuple[float, Agent] | None = None
        self._earlier: Transcript | None = None  # the hardest sequence of a learner's run, when it was resumed
        self._overwrite, self._is_resumed = settings.overwrite, settings.resume

    def resume(self) -> None:
        assert self._out is not None
        agent = store.load_agent(self._out)
        with store.description(self._out) as saved:
            for key, value in self._settings.items():
                if key not in _MAY_DIFFER and saved[key] != value:
                    raise InputError(f"cannot resume: its {key} is {saved[key]!r:.200}, not {value!r:.200}")
            self._trainee.restore(store.read_tensors(self._out, saved["checkpoint"]), saved["steps"])
            self._curve = [(steps, score) for steps, score in saved["curve"] if steps < saved["steps"]]
        agent.name = "agent"
        if (earlier := self._saved_hardest()) is not None:
            self._method.recall(earlier)
            self._earlier = earlier if agent.role == "learner" else None
        self._best = self._method.measure(agent), agent

    def run(self, progress: bool, tensorboard: bool) -> Run:
        """On Ctrl-C or an error, the best agent so far is saved before the exception goes on."""
        method, trainee, most = self._method, self._trainee, self._settings["most_steps"]
        if tensorboard:
            require_extra("tensorboard", "tensorboard")
        best = self._measure()
        if self._out is not None:  # saved now, so that an unwritable directory shows up
            self._begin(self._out, self._graded(method.quick_grade))
        log = self._open_log() if tensorboard else None
        saved_at = time.monotonic()
        try:
            with progress_bar(total=most, initial=trainee.steps, unit=" steps", wanted=progress) as bar:
                while True:
                    bar.set_description(f"kept {best:.4g}, optimum {method.optimum}", refresh=False)
                    bar.update(min(trainee.steps, most) - bar.n)
                    if log:
                        log.record("grade/score", self._curve[-1][1])
                        log.record("grade/kept", best)
                        log.dump(trainee.steps)
                    if trainee.steps >= most or method.is_optimal(best):
                        break
                    if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                        self._save(method.quick_grade)
                        saved_at = time.monotonic()
                    method.advance(most)
                    best = self._measure()
                bar.set_description("grading")
                run = self._graded(method.grade)
            self._write(run)
            return run
        except BaseException:
            self._save(method.quick_grade)
            raise
        finally:
            if log:
                log.close()

    def _saved_hardest(self) -> Transcript | None:
        assert self._out is not None
        with contextlib.suppress(InputError):  # after a kill it may be missing, or belong to an overwritten run
            saved = Transcript.load(self._out / store.HARDEST)
            return saved if saved.game == self._game.in_expectation() else None
        return None

    def _begin(self, out: Path, run: Run) -> None:
        if not self._is_resumed:
            store.claim(out, self._overwrite)  # again, since another run may have begun there meanwhile
            for stale in out.glob("tensorboard/events.out.tfevents.*"):
                stale.unlink()
        self._write(run)

    def _measure(self) -> float:
        """Grade the network as it stands, and return the measure of the agent that is kept."""
        agent = self._trainee.frozen()
        measure = self._method.measure(agent)
        if self._best is None or self._method.replaces(measure, self._best[0]):
            self._best = measure, agent
        self._curve.append((self._trainee.steps, measure))
        return self._best[0]

    def _graded(self, grade: Callable[[Agent], Grade]) -> Run:
        assert self._best is not None
        agent = self._best[1]
        settings = {**self._settings, "steps": self._trainee.steps}
        settings |= {"conservative": True} if agent.conservative else {}
        graded = grade(agent)
        hardest = self._method.hardest(graded)
        if self._earlier is not None:
            again = replace(play(self._earlier.game, agent, self._earlier), adversary=self._earlier.adversary)
            hardest = hardest_of(hardest, again)
            if again.score > graded.lower + ROUNDING and graded.number is None:
                graded = replace(graded, lower=again.score, method="the sequence saved earlier", transcript=again)
        return Run(agent.for_game(self._game), list(self._curve), hardest, settings, graded, self._method.optimum)

    def _save(self, grade: Callable[[Agent], Grade]) -> None:
        if self._out is not None:
            self._write(self._graded(grade))

    def _write(self, run: Run) -> None:
        if self._out is None:
            return
        store.save_agent(self._out, run.agent, run.to_dict(), self._trainee.checkpoint())
        model_path, hardest_path = self._out / "sb3_model.zip", self._out / store.HARDEST
        if (model := self._trainee.sb3_zip(run.agent)) is None:
            model_path.unlink(missing_ok=True)
        else:
            storage.write_whole(model_path, model)
        if run.hardest is None:
            hardest_path.unlink(missing_ok=True)
        else:
            run.hardest.save(hardest_path)

    def _open_log(self) -> Any:
        from stable_baselines3.common.logger import configure

        assert self._out is not None
        log = configure(str(self._out / "tensorboard"), ["tensorboard"])
        self._trainee.log_to(log)
        return log
