"""Each model on one core, beside its Python peer."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import DATA, REPOSITORY, SHARED, Row, data_of, ratio_row, run_study, timed


@dataclass(frozen=True)
class Data:
    name: str
    links: Path
    between: list[str]
    count: int
    similarity: Path | None = None

    def study(self, model: str, folds: int) -> str:
        """The first `folds` leave-one-out folds, in as many repeats as that takes."""
        text = f"target = {{ file = '{self.links}', between = {json.dumps(self.between)} }}\n"
        if self.similarity:
            text += f"similarity = [{{ file = '{self.similarity}', of = '{self.between[1]}' }}]\n"
        repeats = -(-folds // self.count)
        text += f"validation = {{ scheme = 'leave-one-out', repeats = {repeats}, limit = {folds} }}"
        return f"{text}\n[[model]]\n{model}"


HMDAD = Data(
    "HMDAD",
    DATA / "hmdad/microbe_disease.tsv",
    ["microbe", "disease"],
    450,
    DATA / "hmdad/disease_symptom.tsv",
)
HMDD2 = Data(
    "`hmdd2`",
    DATA / "hmdd2/mirna_disease.tsv",
    ["mirna", "disease"],
    5430,
    DATA / "hmdd2/disease_semantic.tsv",
)
SIDER = Data("`sider`", DATA / "sider/drug_side_effect.tsv", ["drug", "side_effect"], 145321)


def seconds_per_fold(data: Data, kind: str, folds: int) -> float:
    """What each further fold adds to a whole run: the coordinator, the store, the report and the
    `degree` baseline's task are in it, and start-up is not."""
    one, many = (
        min(run_study(data.study(f"kind = '{kind}'", count)).seconds for _ in range(2))
        for count in (1, 1 + folds)
    )
    return (many - one) / folds


def against_reference() -> Iterator[Row]:
    # The folds that the peer and linkfold are timed on, and the ratio that must be reached.
    cases = [
        (HMDAD, "boosted-trees", 10, 449, 25),
        *((HMDAD, kind, 450, 4499, 5) for kind in ("katz", "lrls", "link-propagation")),
        (HMDD2, "boosted-trees", 1, 4, 2),
        *((HMDD2, kind, 40, 200, 2) for kind in ("katz", "lrls", "bi-random-walk")),
        (HMDD2, "link-propagation", 40, 200, 2),
        (SIDER, "katz", 3, 20, 2),
    ]
    for data, kind, peer_folds, folds, target in cases:
        command = [sys.executable, SHARED / "peers/reference.py", data.links, "--model", kind]
        similarity = ["--column-similarity", data.similarity] if data.similarity else []
        peer = timed([*command, *similarity, "--first", peer_folds]).json()["seconds_per_fold"]
        ours = seconds_per_fold(data, kind, folds)
        yield ratio_row(f"`{kind}` fold, {data.name}", "`reference.py`", peer, ours, target)


def against_statements() -> Iterator[Row]:
    cases = {"kron-rls": 40, "bipartite-network": 40, "nrlmf": 8, "imc": 2, "bpnn": 2}
    for kind, folds in cases.items():
        script = REPOSITORY / "benches/statements.py"
        peer = timed([sys.executable, script, kind, HMDD2.links, str(HMDD2.similarity), folds])
        ours = seconds_per_fold(HMDD2, kind, folds)
        yield ratio_row(f"`{kind}` fold, {HMDD2.name}", "NumPy", peer.json(), ours, 1)


def ldagm_fold(variant: str) -> str:
    validation = "[validation]\nscheme = 'k-fold'\nk = 5\nlimit = 1\n"
    return f"{data_of('lncrna_fu')}{validation}[[model]]\nkind = 'ldagm'\nvariant = '{variant}'"


def ldagm() -> Iterator[Row]:
    """Whole commands, with every candidate scored."""
    script = SHARED / "peers/ldagm_torch.py"
    command = [sys.executable, script, "--data", DATA / "lncrna_fu", "--anneal", "--all-candidates"]
    for variant, rate, target in ("released", "1e-2", 4), ("paper", "1e-3", 1.3):
        work = f"`ldagm` fold, `lncrna_fu`, `{variant}`"
        peer = timed([*command, "--variant", variant, "--lr", rate]).json()["seconds"]["total"]
        yield ratio_row(work, "PyTorch", peer, run_study(ldagm_fold(variant)).seconds, target)


def ldagm_threads() -> Iterator[Row]:
    one, two = (run_study(ldagm_fold("released"), cores) for cores in (1, 2))
    work = "`ldagm` fold, `lncrna_fu`"
    yield ratio_row(f"{work}, two threads", "one thread", one.seconds, two.seconds, 1.7)
    yield Row(f"{work}, peak memory", f"{one.megabytes:.0f} MB", "under 300 MB")
