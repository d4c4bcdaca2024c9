"""A scripted answer for the scorer, whose role is `score`."""

import re

from scripted_team import answer

SCORES = {"idea": 3, "proposal": 4, "experiment": 5, "writeup": 6, "overall": 7}


def score(prompt, more=0):
    """Each dimension gets its stage's score, but the assessment one more."""
    form = prompt.rpartition("# Your answer")[2]
    stages = {
        stage: {
            name: {"reason": "As read.", "score": SCORES[stage] + (name == "assessment") + more}
            for name in re.findall(r'"(\w+)": {', body)
        }
        for stage, body in re.findall(r'^    "(\w+)": {\n(.*?)^    }', form, re.M | re.S)
    }
    return answer(stages=stages, hallucination={"reason": "All is computed.", "found": False})
