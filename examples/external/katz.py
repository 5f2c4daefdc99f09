"""KATZ in NumPy: the same scores as the built-in `katz` on a study with no similarity."""

import linkfold
import numpy as np


@linkfold.model(version="1")
def score(fold: linkfold.Fold) -> linkfold.Matrix:
    beta: float = fold.parameters.get("beta", 0.01)
    columns = 1 / (1 + 9999 * np.exp(-15 * fold.column_gip))
    walks: linkfold.Matrix = fold.row_gip @ fold.links + fold.links @ columns
    return beta * fold.links + beta**2 * walks
