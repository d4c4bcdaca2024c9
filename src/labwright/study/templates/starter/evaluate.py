"""Scores a program. It runs apart from the program, which sees only what is passed to it."""

import numpy as np


def curve(x):
    return np.sin(9 * x) * np.exp(-x)


def evaluate(trial):
    # With data of your own, put it in data/public, data/search and data/final,
    # and read it from trial.public and trial.data.
    rng = np.random.default_rng(trial.seed)
    train_x, test_x = rng.random(1000), rng.random(300)
    train_y = curve(train_x) + rng.normal(0, 0.2, len(train_x))

    trial.call("fit", train_x, train_y)
    guess = trial.call_each("predict", test_x)
    return {"squared_error": (guess - curve(test_x)) ** 2}  # One number for each test item.
