"""A finished run's folder, as pandas tables."""

from __future__ import annotations

import json
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

# Imported where it is used: every model imports this package, and pandas slows its start and forks.
if TYPE_CHECKING:
    import pandas as pd

_TEXT_COLUMNS = ["model", "list", "row", "column", "row_label", "column_label"]


class Run:
    """The files that `linkfold run`, `audit` or `predict` wrote into a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.summary: dict[str, Any] = json.loads((folder / "summary.json").read_bytes())
        """`summary.json` as it stands."""

    @cached_property
    def models(self) -> pd.DataFrame:
        """A row for each model, indexed by name; nested values get names like `balanced.auc`."""
        import pandas as pd

        return pd.json_normalize(self.summary["models"]).set_index("name")

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """A row for each model, repeat, fold and held-out link."""
        return self._table("ranks.tsv")

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The ranked pairs of `linkfold predict`."""
        return self._table("predictions.tsv")

    def _table(self, file: str) -> pd.DataFrame:
        import pandas as pd

        # Names such as "NA" and "007" stay text: only an empty field is a missing value.
        return pd.read_csv(
            self.folder / file,
            sep="\t",
            converters=dict.fromkeys(_TEXT_COLUMNS, _unguarded),
            keep_default_na=False,
            na_values=[""],
            float_precision="round_trip",
        )


def _unguarded(name: str) -> str:
    """Drops the apostrophe that keeps a spreadsheet from running a name as a formula."""
    return name.removeprefix("'")


def read_run(folder: str | os.PathLike[str]) -> Run:
    """Opens the folder that was given to `--out`."""
    return Run(Path(folder))
