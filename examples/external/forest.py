"""A scikit-learn random forest on the two entities' similarities."""

import linkfold
import numpy as np
from sklearn.ensemble import RandomForestClassifier


@linkfold.model(version="1")
def score(fold: linkfold.Fold) -> linkfold.Matrix:
    rows, columns = np.indices(fold.links.shape).reshape(2, -1)
    features = np.hstack([fold.row_similarity[rows], fold.column_similarity[columns]])
    labels = fold.links.ravel()
    links = np.flatnonzero(labels)
    unknown = fold.rng.permutation(np.flatnonzero(labels == 0))[: len(links)]
    train = np.concatenate([links, unknown])

    forest = RandomForestClassifier(fold.parameters.get("trees", 100), random_state=fold.seed)
    forest.fit(features[train], labels[train])
    scores: linkfold.Matrix = forest.predict_proba(features)[:, 1].reshape(fold.links.shape)
    return scores
