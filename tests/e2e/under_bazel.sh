#!/usr/bin/env bash
# Installs the product from Bazel's runfiles, and runs the tests that MARKS picks.
#   under_bazel.sh MARK_WORD...
set -euo pipefail
source tools/support/manifests.sh

prefix=$TEST_TMPDIR/prefix
mkdir -p "$prefix/share/heapcensus"
while read -r manifest; do
  copy_manifest "$manifest" . "$prefix"
done < <(find . -name '*.manifest') >"$prefix/share/heapcensus/installed-files"
echo share/heapcensus/installed-files >>"$prefix/share/heapcensus/installed-files"
export HEAPCENSUS_TEST_PREFIX=$prefix HEAPCENSUS_TEST_BUILT=$PWD

# The tests read the manual and the examples, and share the user's toolchains.
cd "$(dirname "$(realpath "$0")")/../.."
HOME=$(getent passwd "$(id -u)" | cut -d: -f6)
export HOME
PATH=$PATH:$HOME/.cache/heapcensus-toolchains/prometheus/usr/bin
exec /usr/bin/python3 -m pytest --quiet -p no:cacheprovider -m "$*" \
  -k "${TESTBRIDGE_TEST_ONLY:-}" "--junitxml=$XML_OUTPUT_FILE"
