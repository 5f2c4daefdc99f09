#!/bin/bash
# Installs linkfold outside the checkout in each way, and runs the example with each copy.
# Needs Python 3.10 or later. The git install takes the last commit.
set -euo pipefail
repository=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cargo install --locked --root path --path "$repository"
# A folder of its own, or cargo would take the checkout's build for that of the commit.
cargo install --root git --target-dir git-build --git "file://$repository"
python3 -m venv wheel
wheel/bin/pip wheel --quiet --no-deps --wheel-dir dist "$repository"
wheel/bin/pip install --quiet dist/*.whl

for way in path git wheel; do
    "$way/bin/linkfold" init --example "$way/example"
    "$way/bin/linkfold" run "$way/example/study.toml" --out "$way/out" >/dev/null
    cmp path/out/summary.json "$way/out/summary.json"
    echo "ok: $way"
done

printf '[[model]]\nkind = "external"\nname = "mine"\n' >>wheel/example/study.toml
wheel/bin/linkfold run wheel/example/study.toml --out wheel/out \
    --model "mine=wheel/bin/python '$repository/examples/external/katz.py'" >/dev/null
wheel/bin/python -c 'import linkfold; assert linkfold.read_run("wheel/out").models.auc["mine"] > 0.7'
echo "ok: the Python package"
