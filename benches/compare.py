"""Times linkfold beside its peers on equal cores, and prints the manual's table.

Usage: compare.py [GROUP...], after `cargo build --release`. With no group, all are run.
"""

import sys

import models
import reading
import running
from measure import markdown

GROUPS = {
    "ldagm": models.ldagm,
    "threads": models.ldagm_threads,
    "reference": models.against_reference,
    "statements": models.against_statements,
    "small-tasks": running.small_tasks,
    "two-workers": running.two_workers,
    "memory": running.memory,
    "estimates": running.estimates,
    "external": running.external_program,
    "reading": reading.against_pandas,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(GROUPS):
        sys.exit(f"no group {', '.join(unknown)}; there are {', '.join(GROUPS)}")
    rows = []
    for name in names or GROUPS:
        for row in GROUPS[name]():
            rows.append([row.work, row.peer, row.ours, row.ratio, row.target])
            print(*rows[-1], sep=" | ", file=sys.stderr)
    print(markdown(["Work", "Peer", "linkfold", "Ratio", "Target"], rows), end="")


if __name__ == "__main__":
    main(sys.argv[1:])
