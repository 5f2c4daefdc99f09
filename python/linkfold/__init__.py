"""Write a linkfold model in Python, and read a finished run into pandas."""

from linkfold.fold import Fold, Matrix, SideRelation
from linkfold.program import model
from linkfold.run import Run, read_run

__all__ = ["Fold", "Matrix", "Run", "SideRelation", "model", "read_run"]
