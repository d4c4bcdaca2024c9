"""The guarantees that a study can lack, when it was made for another system."""

from typing import Literal

Guarantee = Literal["independent_score", "separate_evaluator", "sealed_split", "seed"]

SENTENCES: dict[Guarantee, str] = {
    "independent_score": (
        "The program scores itself: no evaluator checks the number that it reports, and a change "
        "to the program can change how that number is computed."
    ),
    "separate_evaluator": (
        "The evaluator is not separate from the program: they share a sandbox, so a program can "
        "read the evaluator and its data, and could tamper with its own score."
    ),
    "sealed_split": (
        "There is no sealed split: the search and the final evaluation use the same problems, "
        "so a gain may not carry over to others."
    ),
    "seed": (
        "The task takes no seed, so the harness does not control all of its randomness: trials "
        "on different seeds may be mere repeats, and trials on the same seed may differ."
    ),
}
