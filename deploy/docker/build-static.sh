#!/bin/sh
# Builds dist/linkfold, a binary that needs no shared library.
set -eu
cd "$(dirname "$0")/../.."
# The flag goes to the last crate alone: procedural macros cannot be linked statically.
cargo rustc --locked --release --package linkfold --bin linkfold -- -C target-feature=+crt-static -C strip=symbols
mkdir -p dist
cp target/release/linkfold dist/linkfold
