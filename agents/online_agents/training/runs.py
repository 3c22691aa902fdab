"""`Run`, which `train` returns, and the training loop, which keeps the best agent, saves and resumes."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stable_baselines3.common.logger import configure

from online_agents import store
from online_agents.agent import Agent
from online_agents.grading import reports
from online_agents.networks.rivals import without_exceptions
from online_agents.training.loop import Loop
from online_agents.training.method import Method, hardest_of
from online_agents.training.settings import Settings
from online_games import Adversary, InputError, Learner, Transcript, play
from online_games.interface.files import data_frame, storage
from online_games.interface.games import ROUNDING, Grade, game_fields, require_extra

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

_SECONDS_BETWEEN_SAVES = 15
_MAY_DIFFER = ("most_steps", "command", "fixed_opponent", "opponent_is_spec")  # between a run and its resumption


@dataclass(frozen=True, repr=False)
class Run:
    """What `train` returns.

    Attributes:
        agent: The best policy that the run learned, which acts from its network and its observation alone.
        curve: The steps and the agent's score at each grading.
        hardest: The hardest sequence that the agent or any search found. It may score more than the agent does.
    """

    agent: Agent
    curve: list[tuple[int, float]]
    hardest: Transcript | None
    _settings: dict[str, Any]
    _grade: Grade
    _optimum: Grade

    @property
    def score(self) -> float | None:
        """The agent's own score: an adversary's one deterministic episode, or a learner's worst case.

        None if only bounds are known. Against a random learner it is None too, and
        `to_dict()["beside"]` holds the mean of 100 episodes.
        """
        return self._grade.number

    @property
    def estimate(self) -> float | None:
        """An adversary's mean score in fresh games, where the learner's draws matter. Otherwise None."""
        return self._grade.estimate

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% confidence interval of that mean."""
        return self._grade.interval

    @property
    def optimum(self) -> float | None:
        """The opponent's worst case for an adversary, or the game's value for a learner. None if only bounded."""
        return self._optimum.number

    @property
    def transcript(self) -> Transcript | None:
        """The game behind the score or, against a random learner, one of the games."""
        return self._grade.transcript

    @property
    def _hardest_score(self) -> float | None:
        """The hardest sequence's score. None against a random learner, where that score is one sample."""
        is_sample = self._grade.of_random_learner or self.agent.game.has_chance
        return None if self.hardest is None or is_sample else self.hardest.score

    def to_dict(self) -> dict[str, Any]:
        """The settings, the agent's `score` and the optimum with their bounds, `hardest_score`, and the curve."""
        grades = self._grade.fields("score") | {"hardest_score": self._hardest_score} | self._optimum.fields("optimum")
        if self.interval is not None:
            grades |= {"estimate": self.estimate, "interval": list(self.interval), "runs": self._grade.runs}
        return {**self._settings, **grades, "beside": dict(self._grade.beside), "curve": self.curve}

    def to_frame(self) -> "pandas.DataFrame":
        """The learning curve as a table, which needs pandas.

        It has a row for each grading, with `steps` and the agent's `score`. The columns `game`, `role`, `opponent` and
        `seed` let the frames of several runs be joined, and `hardest_score` is that of the whole run.
        """
        run = {"game": str(self.agent.game)} | {key: self._settings[key] for key in ("role", "opponent", "seed")}
        hardest = {"hardest_score": self._hardest_score}
        return data_frame([run | {"steps": steps, "score": score} | hardest for steps, score in self.curve])

    def plot(self, path: storage.PathLike | None = None, *, ax: Any = None) -> "Figure":
        """The learning curve as a Matplotlib figure, which is also saved if you name a PNG, SVG or PDF file.

        With `ax`, the curve is drawn in that axes of your own.
        """
        from online_agents.grading.plots import plot_curves

        return plot_curves([self.to_dict()], path, ax)

    def __repr__(self) -> str:
        hardest = "" if self._hardest_score is None else f", hardest {self._hardest_score:.7g}"
        scores = f"agent {self._grade}{hardest}, optimum {self._optimum}"
        return f"<Run of the {self.agent.role} in {self.agent.game}: {scores}>"

    def _repr_html_(self) -> str:
        return reports.runs_table([self.to_dict()]).html()


class Session:
    """One call of `train`."""

    def __init__(self, method: Method, settings: Settings) -> None:
        self._method, self._trainee, self._settings = method, method.trainee, settings
        encoding, opponent = method.trainee.encoding, settings.opponent
        self._game = settings.game or encoding.game
        # A resumed run must share these with the saved one.
        self._fields: dict[str, Any] = {**game_fields(self._game), "role": encoding.role}
        self._fields |= {"observation": encoding.observation, "network": method.trainee.network}
        self._fields |= {"regimen": method.name, "seed": settings.seed}
        self._fields |= {"most_steps": settings.steps or method.default_steps, "command": settings.command_line()}
        self._fields |= {"opponent": method.opponent, "fixed_opponent": opponent is not None}
        spec = opponent.spec if isinstance(opponent, Learner | Adversary) else opponent
        self._fields["opponent_is_spec"] = isinstance(spec, str)
        self._loop = Loop(method)
        self._earlier: Transcript | None = None  # the hardest sequence of a learner's run, when it was resumed

    def run(self) -> Run:
        """Trains and grades. On Ctrl-C or an error, the best agent so far is saved before the exception goes on."""
        method, trainee, settings, most = self._method, self._trainee, self._settings, self._fields["most_steps"]
        if settings.tensorboard:
            require_extra("tensorboard", "tensorboard")
        if settings.out is not None and settings.resume:
            self._resume(settings.out)
        loop, log = self._loop, None
        loop.measure()
        if settings.out is not None:
            self._begin(settings.out)
            if settings.tensorboard:
                trainee.log_to(log := configure(str(settings.out / "tensorboard"), ["tensorboard"]))
        saved_at = time.monotonic()

        def after_measure() -> None:
            nonlocal saved_at
            if log and loop.best:
                log.record("grade/score", loop.curve[-1][1])
                log.record("grade/kept", loop.best[0])
                log.dump(trainee.steps)
            if time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                self._save()
                saved_at = time.monotonic()

        try:
            loop.run(most, settings.progress, after_measure)
            self._save(run := self._graded(method.grade))
            return run
        except BaseException:
            self._save()
            raise
        finally:
            if log:
                log.close()

    def _resume(self, out: Path) -> None:
        agent = store.load_agent(out)
        with store.description(out) as saved:
            optional = dict.fromkeys(("scoring", "assigned"))
            then = saved | optional | game_fields(agent.game)  # one game can be written in two ways
            for key, value in (optional | self._fields).items():
                if key not in _MAY_DIFFER and then.get(key) != value:
                    raise InputError(f"cannot resume: its {key} is {then.get(key)!r:.200}, not {value!r:.200}")
            self._trainee.restore(store.read_tensors(out, saved["checkpoint"]), saved["steps"])
            self._loop.curve = [(steps, score) for steps, score in saved["curve"] if steps < saved["steps"]]
        agent, earlier = Agent(self._trainee.encoding, agent.network, without_exceptions(agent.weights)), None
        with contextlib.suppress(InputError):  # after a kill the file may be missing, or an overwritten run's
            earlier = Transcript.load(out / store.HARDEST)
        if earlier is not None and earlier.game == self._game.in_expectation():
            self._method.recall(earlier)
            self._earlier = earlier if agent.role == "learner" and not self._game.has_chance else None
        self._loop.best = self._method.measure(agent), agent

    def _begin(self, out: Path) -> None:
        """Saves before any training, so that an unwritable directory is reported at once."""
        run = self._graded(self._method.quick_grade)
        if not self._settings.resume:
            store.claim(out, self._settings.overwrite)  # again, since another run may have begun there meanwhile
            for stale in out.glob("tensorboard/events.out.tfevents.*"):
                stale.unlink()
        self._save(run)

    def _graded(self, grade: Callable[[Agent], Grade]) -> Run:
        assert self._loop.best is not None
        agent = self._loop.best[1]
        fields = {**self._fields, "steps": self._trainee.steps}
        fields |= {"conservative": True} if agent.conservative else {}
        graded = grade(agent)
        hardest = self._method.hardest(graded)
        if self._earlier is not None:
            again = replace(play(self._earlier.game, agent, self._earlier), adversary=self._earlier.adversary)
            hardest = hardest_of(hardest, again)
            if again.score > graded.lower + ROUNDING and graded.number is None:
                graded = replace(graded, lower=again.score, method="the sequence saved earlier", transcript=again)
        return Run(agent.for_game(self._game), list(self._loop.curve), hardest, fields, graded, self._method.optimum)

    def _save(self, run: Run | None = None) -> None:
        """Saves the run or, without one, the best agent so far with a quick grade."""
        if (out := self._settings.out) is None:
            return
        run = run or self._graded(self._method.quick_grade)
        store.save_agent(out, run.agent, run.to_dict(), self._trainee.checkpoint())
        if (model := self._trainee.sb3_zip(run.agent)) is None:
            (out / "sb3_model.zip").unlink(missing_ok=True)
        else:
            storage.write_whole(out / "sb3_model.zip", model)
        if run.hardest is None:
            (out / store.HARDEST).unlink(missing_ok=True)
        else:
            run.hardest.save(out / store.HARDEST)
