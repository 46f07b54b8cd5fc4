#!/usr/bin/env bash
# Trains for a fixed time and scores the model on held-out text. -I keeps the project's files from standing in for a library.
set -euo pipefail
cd "$(dirname "$0")"
exec .venv/bin/python -I autoresearch.harness/evaluate.py "$@"
