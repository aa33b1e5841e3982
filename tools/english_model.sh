#!/usr/bin/env bash
# Give a Python spaCy's English model, which is not on PyPI: conda-forge's build if micromamba is here, else spaCy's own.
set -euo pipefail
python=$1

"$python" -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("en_core_web_sm"))' && exit
if command -v micromamba >/dev/null; then
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    micromamba create --quiet --yes --prefix "$scratch/model" --channel conda-forge --no-deps spacy-model-en_core_web_sm
    packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
    find "$scratch/model" -name 'en_core_web_sm*' -prune -exec cp -r {} "$packages" \;
else
    "$python" -m spacy download en_core_web_sm || echo "Without spaCy's English model, longform's tests are skipped." >&2
fi
