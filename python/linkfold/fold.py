"""What a model may see of one fold."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]


class SideRelation(NamedTuple):
    """Links that are never held out, as a 0/1 matrix between two entity types."""

    between: tuple[str, str]
    links: Matrix


class Fold:
    """One fold's training data. Matrices are read when they are first used."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._about = json.loads((folder / "fold.json").read_bytes())
        self.seed: int = self._about["seed"]
        """The same for this fold on every worker and in every run of the study."""
        self.rng: np.random.Generator = np.random.default_rng(self.seed)
        self.parameters: dict[str, Any] = self._about["parameters"]
        """The keys of the study's `[[model]]` table, with this fit's tuned or swept values."""
        self.entities: dict[str, list[str]] = {
            entities["type"]: entities["names"] for entities in self._about["entities"]
        }
        """The names of each entity type, in the order of the matrices."""
        self.rows: list[str] = self._about["entities"][0]["names"]
        self.columns: list[str] = self._about["entities"][1]["names"]

    def _matrix(self, file: str) -> Matrix:
        matrix: Matrix = np.load(self._folder / file)
        return matrix

    @cached_property
    def links(self) -> Matrix:
        """Rows × columns, 1 for a training link. A held-out link is a 0 like any unknown pair."""
        return self._matrix("links.npy")

    @cached_property
    def row_gip(self) -> Matrix:
        """The rows' Gaussian interaction profile kernel, from this fold's training links."""
        return self._matrix("row_gip.npy")

    @cached_property
    def column_gip(self) -> Matrix:
        """The columns' Gaussian interaction profile kernel."""
        return self._matrix("column_gip.npy")

    @cached_property
    def row_similarity(self) -> Matrix:
        """The mean of `row_gip` and each supplied similarity that covers the pair."""
        return self._matrix("row_similarity.npy")

    @cached_property
    def column_similarity(self) -> Matrix:
        """The mean of `column_gip` and each supplied similarity that covers the pair."""
        return self._matrix("column_similarity.npy")

    @cached_property
    def side_relations(self) -> list[SideRelation]:
        """The study's `[[links]]`."""
        return [
            SideRelation(tuple(side["between"]), self._matrix(side["file"]))
            for side in self._about["side_relations"]
        ]

    def supplied(self, entity_type: str) -> list[Matrix]:
        """The study's similarities of a type, with NaN where an entity is not covered."""
        if entity_type not in self.entities:
            raise KeyError(f"no entity type {entity_type!r}; the study has {list(self.entities)}")
        supplied = self._about["supplied"]
        return [self._matrix(each["file"]) for each in supplied if each["of"] == entity_type]
