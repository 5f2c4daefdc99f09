"""`linkfold check`, as a whole process, beside `read_csv` in a pandas that is already imported.

Both may use two cores.
"""

import timeit
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from measure import DATA, LINKFOLD, Row, fastest, ratio_row, scratch, write_study
from numpy.typing import NDArray

TARGET = "[target]\nfile = '{}'\nbetween = ['drug', 'side_effect']\n"
SIDE = 5000


def write_list(path: Path, lines: int, rng: np.random.Generator) -> Path:
    pairs = rng.integers(0, SIDE, (lines, 2)).tolist()
    path.write_text("drug\tside_effect\n" + "".join(f"d{a}\te{b}\n" for a, b in pairs))
    return path


def write_matrix(path: Path, cells: NDArray[np.uint8], column_prefix: str) -> Path:
    """`cells` holds, for each cell, the bytes of its text and a last one for the separator."""
    cells[:, :, -1] = ord("\t")
    cells[:, -1, -1] = ord("\n")
    with path.open("wb") as file:
        file.write("".join(f"\t{column_prefix}{n}" for n in range(SIDE)).encode() + b"\n")
        for n, row in enumerate(cells):
            file.write(f"d{n}\t".encode() + row.tobytes())
    return path


def against_pandas() -> Iterator[Row]:
    rng = np.random.default_rng(1)
    with scratch() as name:
        folder = Path(name)

        def compare(what: str, file: Path, study: str = TARGET, tries: int = 5) -> Row:
            ours = fastest([LINKFOLD, "check", write_study(folder, study.format(file))], tries, 2)
            peer = timeit.repeat(lambda: pd.read_csv(file, sep="\t"), number=1, repeat=tries)
            return ratio_row(f"`check`, {what}", "pandas", min(peer), ours.seconds, 2)

        yield compare("`sider`", DATA / "sider/drug_side_effect.tsv", tries=20)
        for lines in 1_000_000, 10_000_000:
            yield compare(f"{lines:,} lines", write_list(folder / "list.tsv", lines, rng))

        links = np.full((SIDE, SIDE, 2), ord("0"), np.uint8)
        links[rng.random((SIDE, SIDE)) < 0.01] = ord("1")
        yield compare("5,000 × 5,000 links", write_matrix(folder / "matrix.tsv", links, "e"))

        decimals = rng.integers(ord("0"), ord("9") + 1, (SIDE, SIDE, 9), np.uint8)
        decimals[:, :, :2] = list(b"0.")
        study = TARGET.format(write_list(folder / "list.tsv", 100_000, rng))
        study += "[[similarity]]\nfile = '{}'\nof = 'drug'\n"
        similarity = write_matrix(folder / "matrix.tsv", decimals, "d")
        yield compare("5,000 × 5,000 similarity", similarity, study)
