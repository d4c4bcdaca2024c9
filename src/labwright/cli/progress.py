"""The live line in the terminal: step, best so far, trials and time left."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from labwright.campaign import budget
from labwright.campaign.campaign import Campaign
from labwright.cli.terminal import Terminal
from labwright.facts.ideas import Ideas
from labwright.facts.summary import cost_usd
from labwright.facts.text import counted, duration
from labwright.ledger.entries import Idea, Opening, Step, Trial, Turn

STEP_OF = {"search": "exploration", "control": "exploration", "final": "final_evaluation"}


class Progress:
    """Reads the ledger as it grows."""

    def __init__(self, campaign: Campaign):
        self.campaign = campaign
        self.spinner = Spinner("dots")
        self.counts: Counter[str] = Counter()
        self.best: float | None = None

    def __rich__(self) -> Spinner:
        self.spinner.update(text=Text(self.line(), no_wrap=True, overflow="ellipsis"))
        return self.spinner

    def line(self) -> str:
        if not (step := self.campaign.step):
            return "starting"
        self._catch_up()
        parts = [step.replace("_", " "), counted(self.counts.total(), "trial")]
        if self.best is not None:
            parts.append(f"best search trial {self.best:.4g}")
        if self.campaign.has_agents:
            record, cap = self.campaign.record, self.campaign.settings.budget.usd
            parts += [
                counted(len(record.all(Turn)), "turn"),
                f"${cost_usd(record):.2f} of ${cap:g}",
            ]
        elif left := self._trials_left(step):
            seconds = left * budget.pace(self.campaign) + budget.REPORTING_SECONDS
            parts.append(f"about {duration(seconds)} left")
        return " · ".join(parts)

    def _catch_up(self) -> None:
        metric = self.campaign.record.spec.metric
        for trial in self.campaign.record.all(Trial)[self.counts.total() :]:
            self.counts[STEP_OF.get(trial.purpose, trial.purpose)] += 1
            if trial.ok and trial.purpose == "search" and not self.campaign.has_agents:
                score = trial.metrics[metric.name]
                if self.best is None or metric.sign * (score - self.best) > 0:
                    self.best = score

        # An agent's program counts once it has passed its check.
        if self.campaign.record.all(Idea) and (ideas := Ideas(self.campaign.record)).made_by:
            self.best = ideas.score(ideas.best(list(ideas.made_by)))

    def _trials_left(self, step: str) -> int:
        ahead = budget.trials_ahead(self.campaign)
        if openings := self.campaign.record.all(Opening):
            ahead["final_evaluation"] = sum(len(o.programs) * len(o.seeds) for o in openings)
        steps = list(ahead)[list(ahead).index(step) :] if step in ahead else []
        return sum(max(0, ahead[name] - self.counts[name]) for name in steps)


@contextmanager
def showing_progress(terminal: Terminal, campaign: Campaign) -> Iterator[None]:
    def show(step: Step) -> None:
        name = step.name.replace("_", " ")
        terminal.err.print(f"  {name:<17}{duration(step.seconds):>8}  {step.summary}")

    campaign.listeners.append(show)
    live = Live(Progress(campaign), console=terminal.err, transient=True, redirect_stdout=False)
    with live if terminal.err.is_terminal else nullcontext():
        yield
