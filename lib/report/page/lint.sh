#!/usr/bin/env bash
# Checks the page's format, lint and types, with the tools that package.json
# pins. Needs Node.js 20 and npm.
#   lib/report/page/lint.sh [--fix]   --fix formats the files first
set -euo pipefail
page=$(cd "$(dirname "$0")" && pwd)
work=$page/../../../.build/page-lint

# The tools find their packages beside the files that they check, and Bazel
# should not meet node_modules in the source tree, so they check a copy.
mkdir -p "$work"
cd "$work"
if ! cmp -s "$page/package.json" node_modules/installed.json; then
  cp "$page/package.json" .
  npm install --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel=error >&2
  cp package.json node_modules/installed.json
fi
PATH=$work/node_modules/.bin:$PATH

sources=("$page"/*.{js,mjs,ts,json,css})
[ "${1:-}" != --fix ] || prettier --log-level=warn --write "${sources[@]}"
rm -f ./*.js
cp "${sources[@]}" .

status=0
prettier --log-level=warn --check "${sources[@]}" || status=1
eslint --max-warnings=0 . || status=1
tsc --project . || status=1
exit "$status"
