"""Users' inputs, made up. Scale 1 is a usual size."""

import random

import numpy as np
from foreign import FUNCTION, write_foreign
from helpers import write_study
from peer_tasks import OPENEVOLVE, write_task
from scripted_library import Paper
from scripted_team import NOUNS
from test_aaar import CLAIM, DATA, EQUATIONS, SEGMENTS, SET, write
from test_draft import STUDY

READS_FILES = """
def evaluate(trial):
    texts = [path.read_text() for path in sorted(trial.data.iterdir())]
    return {"score": trial.call_each("f", texts)}
"""


def sentence(dice, words=15):
    return " ".join(dice.choices(dice.sample(NOUNS, 5), k=words)).capitalize() + "."


def rows(count):
    """Lines of a number and its label. They are new each time, so that no check is cached."""
    x, noise = np.random.default_rng().normal(size=(2, count))
    return "".join(f"{a:.15f},{int(a + b > 0)}\n" for a, b in zip(x, noise, strict=True))


def modules(scale):
    """20 files of 280 lines."""
    return {
        f"part_{n}.py": "".join(FUNCTION.format(name=noun, rate=n) for noun in NOUNS[:20])
        for n in range(20 * scale)
    }


def in_program(files):
    return {f"program/{name}": text for name, text in files.items()}


def table(rig, scale):
    (path := rig.place("rows.csv")).write_text("x,y\n" + rows(50_000 * scale))
    return path


def study_of_rows(rig, scale):
    data = {f"data/{split}/rows.txt": rows(25_000 * scale) for split in ("search", "final")}
    return write_study(rig.place("study"), STUDY["program/main.py"], STUDY["evaluate.py"], data)


def study_of_files(rig, scale):
    names = [f"data/{split}/{n}.html" for split in ("search", "final") for n in range(1000 * scale)]
    program = "def f(texts): return [len(text) for text in texts]"
    return write_study(rig.place("study"), program, READS_FILES, {n: n * 100 for n in names})


def study_of_modules(rig, scale, program="def f(): return 1"):
    return write_study(rig.place("study"), program, files=in_program(modules(scale)))


def study_of_references(rig, scale):
    entries = (
        f"@article{{key{n}, title={{{each.title}}}, author={{Ada Quill}}, year={each.year},"
        f" abstract={{{each.abstract}}}}}\n"
        for n, each in enumerate(papers(30 * scale))
    )
    return write_study(rig.place("study"), files={"references.bib": "".join(entries)})


def papers(count):
    dice = random.Random(count)
    return [
        Paper(f"Learning {sentence(dice, 6)}", doi=f"10.5555/{n}", abstract=sentence(dice, 100))
        for n in range(count)
    ]


def peer_task(rig, scale):
    return write_task(rig.place("task"), OPENEVOLVE | modules(scale))


def submission(rig, scale):
    """The outside folder of `audits`, with six equations."""
    folder = write_foreign(rig.place("paper"), scale)
    with (folder / "paper.md").open("a") as paper:
        paper.write(f"## Theory\n\n{CLAIM}\n\n")
        paper.writelines(
            f"$$ (x + {n})^2 = x^2 + {2 * n} x + {n * n} $$\n\n" for n in range(6 * scale)
        )
    return folder


def review(rig, scale):
    dice, path = random.Random(scale), rig.place("review.md")
    path.write_text(" ".join(sentence(dice) for _ in range(25 * scale)))
    return path


def aaar(rig, scale):
    """For the two tasks that need no further model: a set of equations, and a review."""
    reviews = {f"review#{n}": {"review": SEGMENTS} for n in range(scale)}
    (critiques,) = [name for name in DATA if name.endswith(".jsonl")]
    items = {EQUATIONS: [SET] * scale, critiques: {"body_text": CLAIM, **reviews}}
    return write(rig.place("aaar"), items)


def workshops(rig, scale):
    dice, folder = random.Random(scale), rig.place("tasks")
    folder.mkdir()
    for n in range(scale):
        (folder / f"{n}.md").write_text(f"# Workshop {n}\n\n{sentence(dice, 300)}")
    return folder
