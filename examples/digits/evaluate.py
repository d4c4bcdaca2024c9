"""Accuracy on handwritten digits that the program has not trained on."""

import numpy as np
from sklearn.datasets import load_digits


def evaluate(trial):
    images, labels = load_digits(return_X_y=True)
    images = images / 16
    # One fixed division, whatever the seed: 500 to train, 497 to search, 800 sealed.
    order = np.random.RandomState(0).permutation(len(labels))
    train, search, final = np.split(order, [500, 997])
    test = final if trial.split == "final" else search

    trial.call("fit", images[train], labels[train])
    guess = np.asarray(trial.call_each("predict", images[test]))
    right = guess == labels[test]
    by_class = [right[labels[test] == digit].mean() for digit in range(10)]
    return {"accuracy": right, "worst_class": min(by_class)}
