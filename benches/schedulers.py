"""The tasks of `many_small_tasks.toml` under Dask or joblib: `schedulers.py dask|joblib LINKS N`.

Prints the tasks a second, start-up aside. Neither peer writes its results to disk.
"""

import sys
import time
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

WORKERS = 2


@cache
def links(path: str) -> NDArray[np.bool_]:
    table = pd.read_csv(path, sep="\t")
    return pd.crosstab(table.iloc[:, 0], table.iloc[:, 1]).to_numpy() > 0


def rank_by_degree(task: int, path: str) -> float:
    known = links(path)
    cells = np.flatnonzero(known)
    held_out = cells[task % len(cells)]
    training = known.copy()
    training.flat[held_out] = False
    scores = np.outer(training.sum(axis=1) + 1, training.sum(axis=0) + 1)
    own, candidates = scores.flat[held_out], scores[~known]
    return float(1 + (candidates > own).sum() + (candidates == own).sum() / 2)


def with_dask(path: str, tasks: int) -> float:
    from distributed import Client

    with Client(n_workers=WORKERS, threads_per_worker=1, dashboard_address=None) as client:
        client.gather(client.map(rank_by_degree, range(-100, 0), path=path))
        started = time.perf_counter()
        client.gather(client.map(rank_by_degree, range(tasks), path=path))
        return time.perf_counter() - started


def with_joblib(path: str, tasks: int) -> float:
    from joblib import Parallel, delayed

    with Parallel(n_jobs=WORKERS) as parallel:
        parallel(delayed(rank_by_degree)(task, path) for task in range(100))
        started = time.perf_counter()
        parallel(delayed(rank_by_degree)(task, path) for task in range(tasks))
        return time.perf_counter() - started


if __name__ == "__main__":
    # Imported by name, so that the peers' workers import the task and keep its cache.
    import schedulers

    peer, path, count = sys.argv[1:]
    run = {"dask": schedulers.with_dask, "joblib": schedulers.with_joblib}[peer]
    print(int(count) / run(path, int(count)))
