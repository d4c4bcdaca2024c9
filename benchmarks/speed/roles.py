"""Scripted answers for every command's roles, for an input of any size."""

import random
import re

from model import Author
from problems import TRIVIAL
from scripted_board import comment, decision, objection, report
from scripted_scorer import score
from scripted_team import answer, pitch, team
from sized import sentence
from test_aaar import ANSWERS, CLAIM
from test_draft import ACCEPT, drafts

SQUARE = {"left": "(x + 1)^2", "right": "x^2 + 2*x + 1", "variables": {"x": {}}}


def every_role():
    dice = random.Random(0)

    def pitches(prompt):
        count = int(re.search(r"(\d+) (?:ideas\. Another|in all)", prompt)[1])
        parent = re.search(r"in all\..*?Idea (\d+):", prompt, re.S)
        more = {"parent": int(parent[1])} if parent else {}
        return answer(ideas=[pitch(sentence(dice, 6), **more) for _ in range(count)])

    def comments():
        return [comment(CLAIM, sentence(dice)) for _ in range(6)]

    def verify(prompt):
        numbers = re.findall(r"(\d+)\. \(line \d+\)", prompt)
        reading = {"opinion": "correct", "comment": "Expanded.", "test": SQUARE}
        return answer(equations=[reading | {"number": int(number)} for number in numbers])

    fixed = {
        "draft": drafts(),
        "judge": ACCEPT,
        "analyse": answer(scripts=[]),
        "doubt": objection(CLAIM),
        "decide": decision(),
        "design": ANSWERS["design"],
        "critique": ANSWERS["critique"],
        "merge": answer(),
    }
    return team(
        **{role: lambda _, command=command: command for role, command in fixed.items()},
        brainstorm=pitches,
        evolve=pitches,
        improve=Author(TRIVIAL).answer,
        referee=lambda _: report(*comments()),
        find=lambda _: answer(weaknesses=comments()),
        verify=verify,
        score=score,
    )
