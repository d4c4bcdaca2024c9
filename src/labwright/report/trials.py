"""What the page's script needs to open any trial, with each long text stored once."""

from functools import cache
from typing import Any

from labwright.facts.summary import Summary, program_names
from labwright.facts.text import literal
from labwright.ledger.entries.search import Candidate
from labwright.ledger.entries.trials import Trial
from labwright.study.diffs import diff

# In characters: for each text, for all logs or all diffs together, and the least for one.
MAX_TEXT, ROOM, MIN_TEXT = 50_000, 4_000_000, 400
MAX_FILE = 300_000
MAX_NAME = 160


def trial_data(summary: Summary) -> dict[str, Any]:
    trials = summary.record.all(Trial)
    programs = list(dict.fromkeys(trial.program for trial in trials))
    places = {program: place for place, program in enumerate(programs)}
    chosen, names = set(summary.opening.programs), names_of(summary)
    logs, diffs = Texts(keep_end=True), Texts(keep_end=False)
    changes = Changes(summary)

    def row(trial: Trial) -> list[Any]:
        # A final trial's output could give away the sealed data.
        shown = trial.logs if trial.split == "search" else {}
        whole = trial.program in chosen
        return [
            *(trial.seq, trial.purpose, trial.split, places[trial.program], trial.seed),
            *(trial.status, trial.reason, trial.metrics, round(trial.seconds, 3)),
            {side: logs.add(text, whole) for side, text in shown.items()},
        ]

    return {
        "metric": summary.spec.metric.name,
        "trials": [row(trial) for trial in trials],
        "programs": [
            [p[:8], names.get(p, ""), [diffs.add(text, p in chosen) for text in changes.of(p)]]
            for p in programs
        ],
        "logs": logs.fitted(),
        "diffs": diffs.fitted(),
    }


def names_of(summary: Summary) -> dict[str, str]:
    """Each program's role in the final evaluation, if it has one, and its idea or its knobs."""
    titles = {idea.cycle: idea.title for idea in summary.ideas.ended}
    names = {
        each.program: titles.get(each.cycle or 0) or knob_values(each)
        for each in summary.record.all(Candidate)
    }
    for program, role in program_names(summary.opening).items():
        names[program] = f"{role}: {names[program]}" if program in names else role
    return names


def knob_values(candidate: Candidate) -> str:
    text = ", ".join(
        f"{name}={f'{value:.4g}' if isinstance(value, float) else literal(value)}"
        for name, value in candidate.params.items()
    )
    return text if len(text) <= MAX_NAME else f"{text[:MAX_NAME]}…"


class Texts:
    """Shortens its texts alike when they would make the page heavy."""

    def __init__(self, keep_end: bool):
        self.keep_end = keep_end
        self.places: dict[str, int] = {}
        self.favoured: set[str] = set()

    def add(self, text: str, favoured: bool) -> int:
        if favoured:
            self.favoured.add(text)
        return self.places.setdefault(text, len(self.places))

    def fitted(self) -> list[str]:
        limit = MAX_TEXT
        while limit > MIN_TEXT and sum(min(len(text), limit) for text in self.places) > ROOM:
            limit = max(MIN_TEXT, limit * 3 // 4)
        return [self.cut(t, MAX_TEXT if t in self.favoured else limit) for t in self.places]

    def cut(self, text: str, limit: int) -> str:
        if len(text) <= limit:
            return text
        note = f"[{len(text) - limit:,} more characters are in ledger.db]"
        return f"{note}\n{text[-limit:]}" if self.keep_end else f"{text[:limit]}\n{note}"


class Changes:
    """Diffs against the baseline, file by file, since most programs share most files."""

    def __init__(self, summary: Summary):
        self.record = summary.record
        self.baseline = self.record.trees[self.record.start.baseline]
        self.blob = cache(self.record.blob)
        self.of_file = cache(self._of_file)

    def of(self, program: str) -> list[str]:
        files = self.record.trees[program]
        changed = (n for n in sorted(files | self.baseline) if files.get(n) != self.baseline.get(n))
        return [self.of_file(name, files.get(name)) for name in changed]

    def _of_file(self, name: str, digest: str | None) -> str:
        before = self.blob(self.baseline[name]) if name in self.baseline else None
        after = self.record.blob(digest) if digest else None
        if any(len(data) > MAX_FILE or b"\0" in data for data in (before, after) if data):
            return f"{name} differs. It is binary, or too large to show.\n"
        return b"".join(list(diff(name, before, after))[1:]).decode(errors="replace") or name
