"""AUROC for telling held-out digit classes from the classes that the program trained on."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.metrics import roc_auc_score

KNOWN_CLASSES = 6
TRAINING_IMAGES = 200


def evaluate(trial):
    images, labels = load_digits(return_X_y=True)
    images = images / 16
    # One fixed division, whatever the seed: 600 to train from, 497 to search, 700 sealed.
    order = np.random.RandomState(0).permutation(len(labels))
    pool, search, final = np.split(order, [600, 1097])
    test = final if trial.split == "final" else search
    known = pool[labels[pool] < KNOWN_CLASSES]
    train = np.random.default_rng(trial.seed).choice(known, TRAINING_IMAGES, replace=False)

    trial.call("fit", images[train], labels[train])
    # call_each refuses a detector that looks at the rest of the test batch.
    novelty = trial.call_each("novelty", images[test])
    return {"auroc": trial.score(roc_auc_score, labels[test] >= KNOWN_CLASSES, novelty)}
