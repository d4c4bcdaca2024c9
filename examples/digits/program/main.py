"""Feedback alignment: errors travel back through random matrices, not the forward weights."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np

import labwright

PARAMS = json.loads(Path("params.json").read_text())
EPOCHS, BATCH, CLASSES = 15, 32, 10
net = {}


def activate(z):
    return np.tanh(z) if PARAMS["activation"] == "tanh" else np.maximum(z, 0)


def slope(h):
    return 1 - h**2 if PARAMS["activation"] == "tanh" else h > 0


def forward(x):
    layers = [x - net["mean"]]
    for weights, bias in zip(net["weights"][:-1], net["biases"], strict=False):
        layers.append(activate(layers[-1] @ weights + bias))
    return layers, layers[-1] @ net["weights"][-1] + net["biases"][-1]


def learn(x, y):
    layers, logits = forward(x + np.random.normal(0, PARAMS["noise"], x.shape))
    chances = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    error = (chances - np.eye(CLASSES)[y]) / len(y)
    for depth in reversed(range(len(layers))):
        step = PARAMS["rate"] * layers[depth].T @ error
        net["weights"][depth] -= step
        net["biases"][depth] -= PARAMS["rate"] * error.sum(axis=0)
        if depth:
            error = error @ net["feedback"][depth].T * slope(layers[depth])
            # The feedback path can take the same local update, and so come to resemble the
            # forward path without ever reading it.
            if PARAMS["feedback"] == "learned":
                net["feedback"][depth] -= step
    return -np.log(chances[np.arange(len(y)), y] + 1e-12).mean()


def fit(x, y):
    shapes = list(pairwise([x.shape[1], PARAMS["hidden"], PARAMS["hidden"], CLASSES]))
    net["mean"] = x.mean(axis=0)
    net["weights"] = [np.random.normal(0, shape[0] ** -0.5, shape) for shape in shapes]
    net["feedback"] = [np.random.normal(0, shape[0] ** -0.5, shape) for shape in shapes]
    net["biases"] = [np.zeros(shape[1]) for shape in shapes]
    for epoch in range(EPOCHS):
        batches = np.array_split(np.random.permutation(len(y)), len(y) // BATCH)
        labwright.log("loss", np.mean([learn(x[rows], y[rows]) for rows in batches]), epoch)


def predict(x):
    return forward(x)[1].argmax(axis=1)
