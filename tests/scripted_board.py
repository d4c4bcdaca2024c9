"""Scripted answers for a review's roles, and for the writer who answers them."""

import re

from scripted_team import answer

from labwright.review.doubts import QUESTIONS


def comment(quote, words, severity="major", **more):
    return {"quote": quote, "comment": words, "remedy": "Mend it.", "severity": severity} | more


def report(*comments, recommendation="major_revision"):
    texts = {name: f"The {name}." for name in ("summary", "significance", "falsifier")}
    return answer(
        comments=comments, recommendation=recommendation, weakest_assumption="Luck.", **texts
    )


def objection(quote, **more):
    return answer(
        questions={name: {"standing": "sound", "answer": "It is."} for name in QUESTIONS},
        headline="It may be luck.",
        quote=quote,
        load_bearing_attack="Nothing rules it out.",
        concrete_test="Halve the rate.",
        **more,
    )


def decision(verdict="CONDITIONAL", **more):
    texts = {"one_line_summary": "A paper.", "headline": "Not yet.", "letter": "Dear authors."}
    return answer(verdict=verdict, confidence="HIGH", correctness_risk="medium", **texts | more)


def verify(prompt):
    return answer(equations=[])


def letter(prompt, name, **first):
    """It declines all but the first comment, which gets the given reply."""
    points = re.search(r"one reply to each of: (.*)\.", prompt)[1].split(", ")
    replies = [{"to": to, "action": "declined", "reply": "It is so."} for to in points]
    return answer(name=name, replies=[replies[0] | first, *replies[1:]])
