"""Scripted answers for every role, as shell commands. Run as a program, it is a `command` agent."""

import json
import random
import re
import shlex
import subprocess
import sys

PROGRAM = """
import json, numpy as np
from parts import PARTS
P = json.load(open("params.json"))
def f(): return sum(PARTS.values()) + P["x"] / 10 + P.get("boost", 0) + np.random.normal(0, 0.01)
"""
STUDY = {"knobs": {"x": {"low": 0, "high": 1}}, "files": {"program/parts.py": "PARTS = {}\n"}}
NOUNS = """anchor bakery cactus dolphin engine fiddle glacier harbour insulin jungle kettle ladder
magnet needle orchard pepper quartz rocket saddle tunnel umbrella volcano walnut xylophone yoghurt
zebra attic bishop canyon dentist eagle fossil garlic helmet island jacket kitten lemon""".split()
METHODS = {
    "Heavy-ball momentum": "Averaging past gradients damps the oscillation of the weights",
    "Shifted images": "Training on translated copies of each picture teaches invariance",
    "A committee": "Several models that vote cancel one another's independent errors",
    "Whitened inputs": "Decorrelating the features makes the problem better conditioned",
    "Easy examples first": "A curriculum from simple to hard cases avoids poor minima",
    "Soft targets": "Label smoothing keeps the classifier from becoming overconfident",
    "Pruned connections": "Removing the smallest synapses leaves a sparse and robust network",
    "Nearest prototypes": "Comparing with stored class centres needs no training at all",
    "Spiking units": "Neurons that fire in time carry more information than rates do",
    "Evolved rules": "A genetic algorithm breeds the update rule instead of designing it",
    "A teacher's hints": "Distilling a large model passes its dark knowledge to a small one",
    "Fourier features": "Random sinusoids approximate a kernel machine cheaply",
}
ANALYSIS = """
import json
scores = [t["metrics"]["score"] for t in json.load(open(".labwright/trials.json")) if t["metrics"]]
DRAW
values = [{"meaning": "The spread of all scores", "value": max(scores) - min(scores)}]
values.append({"meaning": "A typed result", "value": 0.987})
json.dump({"values": values, "figures": {"plot.png": "All scores"}}, open("output.json", "w"))
"""
PLOT = "import matplotlib.pyplot as plt; plt.hist(scores); plt.savefig('plot.png')"
# Matplotlib takes a second to load, twice a campaign, so most campaigns do without.
SKETCH = (
    "from PIL import Image; shades = bytes(hash(score) % 251 for score in scores); "
    "Image.frombytes('L', (len(shades), 1), shades).resize((600, 300)).save('plot.png')"
)
DRAFT = r"""\begin{abstract}The winner \fact{versus.baseline.relation} the baseline.\end{abstract}
\section{Introduction} We ask: \fact{study.question}
\section{Related work} The control follows \citet{random}.
\section{Method} \fact{winner.name} adds up its parts.
\section{Experiments} The baseline scored \fact{baseline.mean}. MORE
\section{Ablations} The appendix has them.
\section{Limitations} The study is small.
\section{Conclusion} That is all."""


def write(path, text, append=False):
    return f"printf '%s\\n' {shlex.quote(text)} {'>>' if append else '>'} {path}; "


def answer(**fields):
    return write(".labwright/answer.json", json.dumps(fields))


def role_in(prompt):
    return re.search(r"# Your role: (\w+)", prompt)[1]


def propose(prompt):
    name = f"part{chr(97 + len(set(re.findall(r'part[a-z]', prompt))) % 26)}"
    # Without words of its own, the gate would rightly take each idea for the one before.
    hypothesis = f"It adds 0.5. {' '.join(random.sample(NOUNS, 6))}."
    return answer(title=name, hypothesis=hypothesis, plan=f"Add {name}.", rubric=["It is added."])


def pitch(title, **more):
    hypothesis = f"{METHODS.get(title, title)}."
    return {"title": title, "hypothesis": hypothesis, "approach": "So.", "keywords": title} | more


def numbers_in(prompt):
    return json.loads(f"[{re.search(r'each of the ideas ([0-9, ]+)', prompt)[1]}]")


def survey(prompt):
    return answer(queries=["learning"])


def unused(prompt):
    count = int(re.search(r"(\d+) (?:ideas\. Another|in all)", prompt)[1])
    return [title for title in METHODS if title not in prompt][:count]


def brainstorm(prompt):
    return answer(ideas=[pitch(title) for title in unused(prompt)])


def evolve(prompt):
    parent = int(re.search(r"Idea (\d+):", prompt)[1])
    return answer(ideas=[pitch(title, parent=parent) for title in unused(prompt)])


def assess(prompt, score=lambda number: min(10, 3 + number), same=()):
    criteria = "coherence", "credibility", "verifiability", "novelty", "alignment"
    ratings = [{"idea": n, **dict.fromkeys(criteria, score(n))} for n in numbers_in(prompt)]
    return answer(
        ideas=[
            {"critique": "It is vague.", "same_as": dict(same).get(r["idea"]), **r} for r in ratings
        ]
    )


def compare(prompt, work=1, overlap="adapted"):
    found = {"work": work, "overlap": overlap, "difference": "It has more parts."}
    return answer(ideas=[{"idea": number, **found} for number in numbers_in(prompt)])


def specify(prompt):
    def components(number):
        title = re.search(rf"Idea {number}: (.*)", prompt)[1]
        most = int(re.search(r"at most (\d) component", prompt)[1])
        rest = {"hypothesis": f"{METHODS.get(title, title)}.", "plan": "Add.", "rubric": ["Added."]}
        return [{"title": f"{title}, part {letter}", **rest} for letter in "ABCDEF"[:most]]

    method = {"equations": ["s = sum(parts)"], "steps": ["Add the parts up."]}
    ideas = [{"idea": n, **method, "components": components(n)} for n in numbers_in(prompt)]
    return answer(ideas=ideas)


def implement(prompt):
    if "Ablation: remove" in prompt:
        edit = "test -f .labwright/other/parts.py && sed -i '$d' parts.py; "
    elif "Competing baseline:" in prompt:
        edit = write("parts.py", "PARTS['rival'] = 0.25", append=True)
    else:
        edit = "echo \"PARTS['$(od -An -N6 -tx8 /dev/urandom)'] = 1\" >> parts.py; "
    return edit + answer(notes="Edited parts.py.")


def check(prompt, met=True):
    count = int(re.search(r"each of the (\d+) items", prompt)[1])
    return answer(judgements=[{"item": n + 1, "met": met, "reason": "Read."} for n in range(count)])


def attack(prompt, *loopholes):
    return answer(loopholes=loopholes)


def inspect(prompt, fault=None):
    return answer(how="It adds a part.", fault=fault)


def plan(prompt):
    variants = [[{"name": name, "plan": "As named."}] for name in ("the last part", "a rival")]
    return answer(components=variants[0], baselines=variants[1])


def analyse(prompt, draw=SKETCH):
    return write("analysis.py", ANALYSIS.replace("DRAW", draw)) + answer(scripts=["analysis.py"])


def draft(prompt, more=""):
    text = DRAFT.replace("MORE", more)
    return write("draft.tex", text) + answer(name="Summed parts")


def audit(prompt, *findings, **more):
    return answer(findings=findings, **more)


def team(**changes):
    roles = {
        f.__name__: f for f in (attack, propose, implement, check, inspect, plan, analyse, audit)
    }
    roles |= {f.__name__: f for f in (survey, brainstorm, evolve, assess, compare, specify)}
    roles |= {"write": draft, **changes}
    return lambda prompt: roles[role_in(prompt)](prompt)


if __name__ == "__main__":
    subprocess.run(["bash", "-c", team()(sys.stdin.read())], check=True)
