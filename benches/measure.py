"""Times whole commands on a fixed set of cores."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parent.parent
SHARED = REPOSITORY.parent / "shared"
DATA = SHARED / "data"
STUDIES = REPOSITORY / "benches" / "studies"
LINKFOLD = Path(os.environ.get("LINKFOLD", REPOSITORY / "target" / "release" / "linkfold"))

Command = Sequence[object]


@dataclass(frozen=True)
class Timed:
    seconds: float
    megabytes: float
    stdout: str

    def json(self) -> Any:
        return json.loads(self.stdout)


def timed(command: Command, cores: int = 1) -> Timed:
    """Runs a command, and all that it starts, on that many cores."""
    allowed = sorted(os.sched_getaffinity(0))[-cores:]
    limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
    paths = os.pathsep.join(str(REPOSITORY / folder) for folder in ("python", "tests/public"))
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        started = time.perf_counter()
        process = subprocess.Popen(
            ["taskset", "--cpu-list", ",".join(map(str, allowed)), *map(str, command)],
            stdout=stdout,
            stderr=stderr,
            env={**os.environ, **limits, "PYTHONPATH": paths},
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        stdout.seek(0)
        stderr.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{stderr.read()}")
        return Timed(seconds, usage.ru_maxrss * 1024 / 1e6, stdout.read())


def fastest(command: Command, tries: int = 3, cores: int = 1) -> Timed:
    return min((timed(command, cores) for _ in range(tries)), key=lambda run: run.seconds)


def scratch() -> tempfile.TemporaryDirectory[str]:
    """A folder on the repository's disk, since /tmp may be memory, where a sync is free."""
    return tempfile.TemporaryDirectory(dir=REPOSITORY / "target")


def run_study(study: str | Path, cores: int = 1, options: Command = ()) -> Timed:
    """One whole `linkfold run` into a new folder. `study` is a file, or the text of one."""
    with scratch() as folder:
        if isinstance(study, str):
            study = write_study(Path(folder), study)
        command = [LINKFOLD, "run", study, "--out", Path(folder) / "out", "--jobs", cores]
        return timed([*command, *options], cores)


def write_study(folder: Path, text: str) -> Path:
    path = folder / "study.toml"
    path.write_text(text)
    return path


def data_of(name: str) -> str:
    """The data tables of one of `studies/`, with absolute paths."""
    text = (STUDIES / f"{name}.toml").read_text().partition("[validation]")[0]
    return text.replace("../../../shared/data", str(DATA))


@dataclass(frozen=True)
class Row:
    """A line of the table of results."""

    work: str
    ours: str
    target: str
    peer: str = ""
    ratio: str = ""


def ratio_row(work: str, peer: str, peer_seconds: float, seconds: float, target: float) -> Row:
    ratio = f"{peer_seconds / seconds:.2f}x"
    return Row(work, duration(seconds), f"{target}x", f"{peer}: {duration(peer_seconds)}", ratio)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
