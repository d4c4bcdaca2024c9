"""A made-up folder as another system would leave it: a paper, code, results and logs."""

import json
import random

from scripted_team import NOUNS

from labwright.study.tree import Tree

EXPERIMENTS = 12
METHODS = "baseline", "momentum", "committee", "distilled"
FUNCTION = """

def train_{name}(data, rate={rate}, epochs=20):
    model, history = LogisticRegression(C=rate), []
    for epoch in range(epochs):
        rows = np.random.permutation(len(data["x"]))[:256]
        model.fit(data["x"][rows], data["y"][rows])
        accuracy = float(np.mean(model.predict(data["test_x"]) == data["test_y"]))
        history.append({{"epoch": epoch, "accuracy": accuracy}})
        print(f"epoch {{epoch}} accuracy {{accuracy:.4f}}")
    if history[-1]["accuracy"] < history[0]["accuracy"]:
        model = LogisticRegression(C=rate / 2).fit(data["x"], data["y"])
    return {{"accuracy": model.score(data["test_x"], data["test_y"]), "history": history}}
"""
IMPORTS = "import json\nimport numpy as np\nfrom sklearn.linear_model import LogisticRegression\n"


def write_foreign(folder, scale):
    """At scale 1: 5,000 words, 3,400 lines of code, 3,000 results and 12,000 lines of logs."""
    dice, files, sections = random.Random(scale), {}, []
    for number in range(EXPERIMENTS * scale):
        name = f"{dice.choice(NOUNS)}_{number}"
        scores = {method: dice.uniform(0.5, 1) for method in METHODS}
        results = {
            method: {"accuracy": score, "history": [dice.random() for _ in range(60)]}
            for method, score in scores.items()
        }
        files[f"code/{name}.py"] = script(dice, name)
        files[f"results/{name}.json"] = json.dumps(results, indent=1)
        files[f"logs/{name}.log"] = "".join(
            f"step {step} loss {dice.random():.4f} accuracy {dice.random():.4f}\n"
            for step in range(1000)
        )
        sections.append(section(dice, name, scores))
    files["paper.md"] = "# Four ways to learn\n\n## Abstract\n\nWe compare.\n\n" + "".join(sections)
    Tree({name: text.encode() for name, text in files.items()}).write(folder)
    return folder


def script(dice, name):
    names = [f"{noun}_{name}" for noun in dice.sample(NOUNS, 20)]
    functions = "".join(FUNCTION.format(name=each, rate=round(dice.random(), 3)) for each in names)
    calls = "".join(f'results["{each}"] = train_{each}(data)\n' for each in names)
    saving = f'json.dump(results, open("results/{name}.json", "w"))\n'
    return f'{IMPORTS}{functions}\n\ndata, results = np.load("data.npz"), {{}}\n{calls}{saving}'


def section(dice, name, scores):
    best = max(scores, key=scores.get)
    prose = " ".join(" ".join(dice.choices(NOUNS, k=20)).capitalize() + "." for _ in range(19))
    claim = f"Here {best} reaches an accuracy of {scores[best]:.3f}"
    claim += f", against {scores['baseline']:.3f} for the baseline."
    rows = "".join(f"| {method} | {score:.3f} |\n" for method, score in scores.items())
    return f"## On {name}\n\n{prose}\n\n{claim}\n\n| Method | Accuracy |\n|---|---|\n{rows}\n"
