#!/usr/bin/env bash
# The benchmark checks the trained model. This checks the code that made it.
set -euo pipefail
cd "$(dirname "$0")"
exec .venv/bin/python -I autoresearch.harness/check.py
