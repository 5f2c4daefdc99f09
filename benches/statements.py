"""Times the tests' NumPy statement of a model: `statements.py KIND LINKS SIMILARITY FOLDS`.

Prints the seconds that a leave-one-out fold takes, reading and ranking aside.
"""

import sys
import time

import numpy as np
import pandas as pd
from formula_statements import MODELS, Fold, Supplied


def seconds_per_fold(kind: str, links_file: str, similarity_file: str, folds: int) -> float:
    links = pd.read_csv(links_file, sep="\t")
    table = pd.crosstab(links.iloc[:, 0], links.iloc[:, 1])
    similarity = pd.read_csv(similarity_file, sep="\t", index_col=0)
    values = similarity.loc[table.columns, table.columns].to_numpy()
    supplied = [Supplied(values, np.ones(len(values), bool))]
    known = table.to_numpy(float)
    rng = np.random.default_rng(0)
    started = time.perf_counter()
    for link in rng.permutation(np.flatnonzero(known))[:folds]:
        training = known.copy()
        training.flat[link] = 0
        MODELS[kind](Fold(training, column_supplied=supplied), rng)
    return (time.perf_counter() - started) / folds


if __name__ == "__main__":
    kind, links_file, similarity_file, folds = sys.argv[1:]
    print(seconds_per_fold(kind, links_file, similarity_file, int(folds)))
