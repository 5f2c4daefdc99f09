"""Makes a script with a decorated function into a program that a worker can run."""

import hashlib
import importlib.machinery
import importlib.util
import json
import os
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, TypeVar, overload

import numpy as np
import numpy.random  # NumPy would load it on first use, which is after each fork.
from numpy.typing import ArrayLike

from linkfold.fold import Fold
from linkfold.forking import fork_for_each_fold

PROTOCOL = 1
SCRIPT_MODULE = "__linkfold_model__"

Score = TypeVar("Score", bound=Callable[[Fold], ArrayLike])


@dataclass(frozen=True)
class _Model:
    score: Callable[[Fold], ArrayLike]
    version: str | None
    fork: bool


_decorated: list[_Model] = []


@overload
def model(score: Score, /) -> Score: ...
@overload
def model(*, version: str | None = None, fork: bool = True) -> Callable[[Score], Score]: ...
def model(
    score: Score | None = None, /, *, version: str | None = None, fork: bool = True
) -> Score | Callable[[Score], Score]:
    """Marks `score(fold)`, which returns rows × columns scores, as this script's model.

    `version` becomes part of the run's identity; it defaults to a hash of the script. With
    `fork=False` every fold starts a new interpreter, for libraries that cannot survive a fork.
    Outside a worker the decorator does nothing, so the function can be imported and tested.
    """

    def mark(score: Score) -> Score:
        if score.__module__ == SCRIPT_MODULE:
            _decorated.append(_Model(score, version, fork))
        elif score.__module__ == "__main__" and "LINKFOLD_ACTION" in os.environ:
            _serve()
        return score

    return mark if score is None else mark(score)


def _serve() -> NoReturn:
    # Popped, so that a process that the model starts does not take itself for the program.
    action = os.environ.pop("LINKFOLD_ACTION")
    folder = Path(os.environ["LINKFOLD_FOLDER"])
    script = Path(sys.argv[0])
    source = script.read_bytes()
    chosen = _import_model(script)
    declaration = {
        "protocol": PROTOCOL,
        "version": str(chosen.version or "sha256:" + hashlib.sha256(source).hexdigest()[:16]),
        "forks": chosen.fork,
    }

    def answer() -> None:
        (folder / "program.json").write_text(json.dumps(declaration))
        if action != "declare":
            _score(chosen, folder)

    if action == "fork":
        fork_for_each_fold(answer)
    else:
        answer()
    sys.exit(0)


def _import_model(script: Path) -> _Model:
    """Imports the script whole: the running one has reached only the decorator, and the model
    may call what is defined below it."""
    loader = importlib.machinery.SourceFileLoader(SCRIPT_MODULE, str(script))
    spec = importlib.util.spec_from_file_location(SCRIPT_MODULE, script, loader=loader)
    assert spec is not None
    module = sys.modules[SCRIPT_MODULE] = importlib.util.module_from_spec(spec)
    module.__package__ = sys.modules["__main__"].__package__
    # Compiled afresh, since cached bytecode can miss an edit made within the same second.
    exec(compile(script.read_bytes(), script, "exec"), module.__dict__)
    if len(_decorated) != 1:
        sys.exit(f"{script} needs one @linkfold.model at its top level, and has {len(_decorated)}")
    return _decorated[0]


def _score(chosen: _Model, folder: Path) -> None:
    fold = Fold(folder)
    random.seed(fold.seed)
    np.random.seed(fold.seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(fold.seed)
    scores = chosen.score(fold)
    if scores is None:
        sys.exit("the model returned None, not a matrix of scores")
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(scores):
        scores = sparse.coo_matrix(scores).toarray()
    np.save(folder / "scores.npy", np.asarray(scores, dtype=np.float64))
