//! Decompositions and solvers in f64.
