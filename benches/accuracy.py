"""Runs every study of `studies/`, and prints the manual's table of every model on every data set.

Usage: accuracy.py OUT. Each run lies in OUT/NAME, and is resumed if it is already there.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from measure import LINKFOLD, STUDIES, markdown

METRICS = ["auc", "auc_warm", "aupr"]

Models = dict[str, dict[str, Any]]


def models_of(study: Path, out: Path) -> Models:
    subprocess.run([LINKFOLD, "run", study, "--out", out], stdout=sys.stderr, check=True)
    summary = json.loads((out / "summary.json").read_bytes())
    return {model["name"]: model for model in summary["models"]}


def cell(models: Models, name: str) -> str:
    """A model's metrics on one data set, the best of each in bold."""
    if name not in models:
        return ""

    def shown(metric: str) -> str:
        value = models[name][metric]
        best = max(model[metric] for model in models.values())
        return f"**{value:.3f}**" if value == best else f"{value:.3f}"

    return " ".join(map(shown, METRICS))


def main(out: Path) -> None:
    studies = sorted(STUDIES.glob("*.toml"))
    results = {study.stem: models_of(study, out / study.stem) for study in studies}
    names = dict.fromkeys(name for models in results.values() for name in models)
    rows = [[f"`{name}`", *(cell(models, name) for models in results.values())] for name in names]
    print(markdown(["Model", *(f"`{data}`" for data in results)], rows), end="")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
