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
CORES = sorted(os.sched_getaffinity(0))

Command = Sequence[object]


@dataclass(frozen=True)
class Timed:
    seconds: float
    stdout: str
    stderr: str

    @property
    def megabytes(self) -> float:
        """The peak memory of a run, as GNU time printed it."""
        return int(self.stderr.splitlines()[-1]) * 1024 / 1e6

    def json(self) -> Any:
        return json.loads(self.stdout)


def timed(command: Command, cores: int = 1) -> Timed:
    """Runs a command, and all that it starts, on that many cores."""
    limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
    paths = os.pathsep.join(str(REPOSITORY / folder) for folder in ("python", "tests/public"))
    environment = {**os.environ, **limits, "PYTHONPATH": paths}
    os.sched_setaffinity(0, CORES[-cores:])
    started = time.perf_counter()
    ended = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if ended.returncode:
        sys.exit(f"{command} failed:\n{ended.stderr}")
    return Timed(seconds, ended.stdout, ended.stderr)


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
        # A direct child's peak memory would start at this process's own.
        return timed(["time", "--format=%M", *command, *options], cores)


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
