"""What surrounds the models: scheduling, scaling, memory, estimates and users' own programs."""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import (
    DATA,
    LINKFOLD,
    REPOSITORY,
    SHARED,
    Row,
    data_of,
    duration,
    ratio_row,
    run_study,
    scratch,
    timed,
    write_study,
)
from models import HMDAD, HMDD2

SMALL_TASKS = 180_000
FIVE_FOLDS = "[validation]\nscheme = 'k-fold'\nk = 5\n"


def small_tasks() -> Iterator[Row]:
    study = SHARED / "studies/many_small_tasks.toml"
    ours = SMALL_TASKS / min(run_study(study, cores=2).seconds for _ in range(3))
    script, links = REPOSITORY / "benches/schedulers.py", DATA / "yamanishi_nr/drug_target.tsv"
    for peer, tasks, target in ("Dask", 10_000, "10x, 20,000/s"), ("joblib", SMALL_TASKS, ""):
        rate = timed([sys.executable, script, peer.lower(), links, tasks], cores=2).json()
        work = "`many_small_tasks.toml`, two cores"
        yield Row(work, f"{ours:,.0f}/s", target, f"{peer}: {rate:,.0f}/s", f"{ours / rate:.1f}x")


def two_workers() -> Iterator[Row]:
    """Each worker is a process of its own, and shares the cores with the coordinator."""

    def seconds(text: str, workers: int) -> float:
        with scratch() as folder:
            study = write_study(Path(folder), text)
            script = """
                "$0" run "$1" --out "$2" --jobs 0 --listen 127.0.0.1:0 & run=$!
                until [ -e "$2/access.json" ]; do sleep 0.005; done
                for _ in $(seq "$3"); do "$0" worker --access "$2/access.json" --jobs 1 & done
                wait "$run" && wait"""
            command = ["sh", "-c", script, LINKFOLD, study, Path(folder) / "out"]
            return timed([*command, workers], cores=2).seconds

    for data, folds in (HMDAD, 2250), (HMDD2, 60):
        text = data.study("kind = 'boosted-trees'", folds)
        work = f"{folds:,} `boosted-trees` folds, {data.name}, two workers"
        yield ratio_row(work, "one worker", seconds(text, 1), seconds(text, 2), 1.9)


def memory() -> Iterator[Row]:
    sider = run_study(f"{data_of('sider')}{FIVE_FOLDS}[[model]]\nkind = 'boosted-trees'")
    figure = f"{sider.megabytes:.0f} MB in {duration(sider.seconds)}"
    yield Row("`boosted-trees`, 5 folds of `sider`", figure, "under 2 GB")
    few, many = (run_study(HMDD2.study("kind = 'katz'", folds)).megabytes for folds in (50, 5000))
    yield Row("`katz` on `hmdd2`, 50 and 5,000 folds", f"{few:.0f} and {many:.0f} MB", "no growth")


def estimates() -> Iterator[Row]:
    studies = {
        "`hmdad_loocv.toml`": SHARED / "studies/hmdad_loocv.toml",
        "the example": REPOSITORY / "examples/study.toml",
        "every model on `yamanishi_gpcr`": REPOSITORY / "benches/studies/yamanishi_gpcr.toml",
    }
    for name, study in studies.items():
        checked = timed([LINKFOLD, "check", study, "--estimate", "--json"]).json()
        estimate, taken = checked["core_hours"] * 3600, run_study(study).seconds
        figure = f"{duration(estimate)} for {duration(taken)}"
        yield Row(f"`check --estimate`, {name}", figure, "within 1.5x")


def external_program() -> Iterator[Row]:
    """The whole cost of a fold, the script's own time included."""
    script = shlex.join([sys.executable, str(REPOSITORY / "examples/external/katz.py")])
    model, options = "kind = 'external'\nname = 'numpy'", ["--model", f"numpy={script}"]
    one, many = (run_study(HMDAD.study(model, n), options=options).seconds for n in (1, 450))
    yield Row("external KATZ fold, HMDAD", duration((many - one) / 449), "under 20 ms")
