"""Prints scikit-learn's metrics for each case in a JSON file, by their paths in summary.json."""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn import metrics


def labelled(links, candidates):
    return [1] * len(links) + [0] * len(candidates), links + candidates


def measure(case):
    full = [labelled(links, case["candidates"]) for links, _ in case["folds"]]
    balanced = [labelled(links, sample) for links, sample in case["folds"]]
    sizes = [len(links) for links, _ in case["folds"]]
    truth, scores = (np.concatenate(side) for side in zip(*balanced, strict=True))
    called = scores >= 0.5
    one_class = called.all() or not called.any()
    return {
        "/auc": np.average([metrics.roc_auc_score(*fold) for fold in full], weights=sizes),
        "/aupr": np.mean([metrics.average_precision_score(*fold) for fold in full]),
        "/balanced/auc": np.mean([metrics.roc_auc_score(*fold) for fold in balanced]),
        "/balanced/aupr": np.mean([metrics.average_precision_score(*fold) for fold in balanced]),
        "/classification/accuracy": metrics.accuracy_score(truth, called),
        "/classification/precision": metrics.precision_score(truth, called),
        "/classification/recall": metrics.recall_score(truth, called),
        "/classification/f1": metrics.f1_score(truth, called),
        "/classification/mcc": None if one_class else metrics.matthews_corrcoef(truth, called),
    }


print(json.dumps([measure(case) for case in json.loads(Path(sys.argv[1]).read_text())]))
