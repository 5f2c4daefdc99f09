"""The formula models in plain dense NumPy: an oracle for the tests, and a peer for the benchmark.

    MODELS[kind](Fold(y, row_supplied, column_supplied), rng, **parameters)

gives a fold's scores. Run as a program, it scores the cases on its standard input.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Supplied(NamedTuple):
    values: np.ndarray
    covered: np.ndarray


def gip(profiles):
    squares = (profiles**2).sum(axis=1)
    distances = squares[:, None] + squares[None, :] - 2 * profiles @ profiles.T
    return np.exp(-distances / squares.mean())


def totals(supplied):
    """The sum and the number of the supplied values of each pair."""
    masks = [np.outer(matrix.covered, matrix.covered) for matrix in supplied]
    values = [matrix.values * mask for matrix, mask in zip(supplied, masks, strict=True)]
    return sum(values), sum(masks)


@dataclass
class Fold:
    y: np.ndarray
    row_supplied: Sequence[Supplied] = ()
    column_supplied: Sequence[Supplied] = ()

    def combined(self, squashed=False):
        columns = gip(self.y.T)
        if squashed:
            columns = 1 / (1 + 9999 * np.exp(-15 * columns))
        for kernel, supplied in (gip(self.y), self.row_supplied), (columns, self.column_supplied):
            total, count = totals(supplied)
            yield (kernel + total) / (1 + count)

    def supplied_or_gip(self):
        for profiles, supplied in (self.y, self.row_supplied), (self.y.T, self.column_supplied):
            total, count = totals(supplied)
            yield np.where(count, total / np.maximum(count, 1), gip(profiles))


def normalised(matrix):
    scale = matrix.sum(axis=1) ** -0.5
    return matrix * scale[:, None] * scale[None, :]


def divided(numerator, denominator):
    """The quotient, or 0 where the denominator is."""
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def degree(fold, rng):
    return np.outer(fold.y.sum(axis=1) + 1, fold.y.sum(axis=0) + 1)


def katz(fold, rng, beta=0.01, length=2):
    y, (rows, columns) = fold.y, fold.combined(squashed=True)
    network = beta * np.block([[rows, y], [y.T, columns]])
    walks = sum(np.linalg.matrix_power(network, steps) for steps in range(1, length + 1))
    return walks[: len(y), len(y) :]


def lrls(fold, rng, eta=1.0, weight=0.5):
    def smoother(similarity):
        identity = np.eye(len(similarity))
        return np.linalg.inv(identity + eta * (identity - normalised(similarity)))

    rows, columns = map(smoother, fold.combined(squashed=True))
    return weight * rows @ fold.y + (1 - weight) * fold.y @ columns


def link_propagation(fold, rng, sigma=0.01):
    (a, u), (b, v) = (np.linalg.eigh(normalised(side)) for side in fold.combined())
    gain = 1 / (1 + sigma * (2 - np.add.outer(a, b)))
    return u @ (u.T @ fold.y @ v * gain) @ v.T


def bi_random_walk(fold, rng, alpha=0.4, steps=2):
    rows, columns = map(normalised, fold.combined(squashed=True))
    scores = start = fold.y / fold.y.sum()
    for _ in range(steps):
        scores = alpha * (rows @ scores + scores @ columns) / 2 + (1 - alpha) * start
    return scores


def kron_rls(fold, rng, sigma=1.0):
    (a, u), (b, v) = map(np.linalg.eigh, fold.combined())
    products = np.outer(a.clip(min=0), b.clip(min=0))
    return u @ (u.T @ fold.y @ v * products / (products + sigma)) @ v.T


def imc(fold, rng, rank=100, lambda_=1.0, rounds=1000):
    rows, columns = (side.clip(min=0) for side in fold.supplied_or_gip())
    w, h = rng.random((len(rows), rank)), rng.random((len(columns), rank))
    target, rows_squared, columns_squared = rows @ fold.y @ columns, rows @ rows, columns @ columns
    h_image = columns_squared @ h
    for _ in range(rounds):
        w_image = rows_squared @ w
        h = divided(h * (target.T @ w), h_image @ (w.T @ w_image) + lambda_ * h)
        h_image = columns_squared @ h
        w = divided(w * (target @ h), w_image @ (h.T @ h_image) + lambda_ * w)
    return (rows @ w) @ (columns @ h).T


def nearest(similarity, count):
    """Each row's `count` largest positive values, the first of equal ones, and 0 elsewhere."""
    best = np.argsort(-similarity, axis=1, kind="stable")[:, :count]
    kept = np.zeros_like(similarity)
    np.put_along_axis(kept, best, np.take_along_axis(similarity, best, axis=1), axis=1)
    return kept.clip(min=0)


def nrlmf(
    fold,
    rng,
    rank=50,
    importance=5.0,
    lambda_=0.125,
    alpha=0.25,
    beta=0.125,
    neighbours=5,
    learning_rate=0.5,
    rounds=100,
):
    def penalty(similarity, pull):
        identity = np.eye(len(similarity))
        cut = nearest(similarity * (1 - identity), neighbours)
        graph = (cut + cut.T) / 2
        return lambda_ * identity + pull * (np.diag(graph.sum(axis=1)) - graph)

    def completed(vectors, similarity, is_linked):
        donors = nearest(similarity * is_linked, neighbours)
        total = donors.sum(axis=1, keepdims=True)
        is_replaced = ~is_linked[:, None] & (total > 0)
        return np.where(is_replaced, divided(donors @ vectors, total), vectors)

    def climb(vectors, squares, gradient):
        squares += gradient**2
        vectors += learning_rate * divided(gradient, np.sqrt(squares))

    y, (rows, columns) = fold.y, fold.supplied_or_gip()
    u, v = (rng.standard_normal((count, rank)) / np.sqrt(rank) for count in y.shape)
    u_penalty, v_penalty = penalty(rows, alpha), penalty(columns, beta)
    u_squares, v_squares = np.zeros_like(u), np.zeros_like(v)
    wanted, weights = importance * y, 1 + (importance - 1) * y
    for _ in range(rounds):
        climb(u, u_squares, (wanted - weights * sigmoid(u @ v.T)) @ v - u_penalty @ u)
        climb(v, v_squares, (wanted - weights * sigmoid(u @ v.T)).T @ u - v_penalty @ v)
    return sigmoid(completed(u, rows, y.any(axis=1)) @ completed(v, columns, y.any(axis=0)).T)


def rescaled(values, low, high):
    least = values.min()
    return (values - least) * ((high - low) / (values.max() - least)) + low


def bpnn(fold, rng, learning_rate=0.1, tolerance=0.001, epochs=1000):
    def layer(weights, biases, inputs):
        return rescaled(np.tanh(rescaled(weights.T @ inputs + biases[:, None], -1.6, 1.6)), 0, 1)

    def mean_over_links(values):
        return (x * values).sum(axis=1)

    x = divided(fold.y, fold.y.sum(axis=1, keepdims=True))
    w1 = w2 = gip(fold.y)
    b1, b2 = rng.random((2, len(x)))
    last_error = np.inf
    for epoch in range(1, epochs + 1):
        w1, w2 = rescaled(w1, -0.5, 0.5), rescaled(w2, -0.5, 0.5)
        b1, b2 = rescaled(b1, -6, 6), rescaled(b2, -6, 6)
        hidden = layer(w1, b1, x)
        outputs = layer(w2, b2, hidden)
        delta2 = mean_over_links((1 - outputs**2) * (1 - outputs))
        error = np.abs(delta2).mean()
        if error <= tolerance or (epoch > 100 and error > last_error):
            break
        last_error = error
        delta1 = mean_over_links(1 - hidden**2) * (w2 @ delta2)
        w2 += np.outer((fold.y * hidden).sum(axis=1), learning_rate * delta2)
        w1 += np.outer(x.sum(axis=1), learning_rate * delta1)
        b1, b2 = b1 + learning_rate * delta1, b2 + learning_rate * delta2
    return outputs


def bipartite_network(fold, rng, weight=0.5):
    def common(y):
        shared = divided(y, y.sum(axis=0)) @ y.T
        return divided(shared, np.sqrt(np.outer(shared.diagonal(), shared.diagonal())))

    def completed(own, y, other):
        means = divided(y, y.sum(axis=1, keepdims=True))
        return np.where(own > 0, own, means @ other @ means.T)

    y = fold.y
    rows, columns = common(y), common(y.T)
    rows, columns = completed(rows, y, columns), completed(columns, y.T, rows)
    return weight * rows @ y + (1 - weight) * y @ columns


MODELS = {
    "degree": degree,
    "katz": katz,
    "lrls": lrls,
    "link-propagation": link_propagation,
    "bi-random-walk": bi_random_walk,
    "kron-rls": kron_rls,
    "imc": imc,
    "nrlmf": nrlmf,
    "bpnn": bpnn,
    "bipartite-network": bipartite_network,
}


class Replay:
    """A generator that deals out given uniform draws, so that both programs start alike."""

    def __init__(self, draws):
        self.draws = iter(draws)

    def random(self, shape):
        return np.fromiter(self.draws, float, np.prod(shape)).reshape(shape)

    def standard_normal(self, shape):
        radius, turn = np.moveaxis(self.random((*shape, 2)), -1, 0)
        return np.sqrt(-2 * np.log(1 - radius)) * np.cos(2 * np.pi * turn)


def main():
    def matrix(array):
        return np.reshape(array["data"], array["dim"]).astype(float)

    def supplied(of):
        own = [given for given in case["supplied"] if given["of"] == of]
        return [Supplied(matrix(given["values"]), np.array(given["covered"])) for given in own]

    case = json.load(sys.stdin)
    fold = Fold(matrix(case["links"]), supplied(0), supplied(1))
    for kind, given in case["settings"]:
        parameters = {key.replace("lambda", "lambda_"): value for key, value in given.items()}
        scores = MODELS[kind](fold, Replay(case["draws"]), **parameters)
        print(json.dumps(scores.ravel().tolist()))


if __name__ == "__main__":
    main()
