#!/usr/bin/env bash
# Runs demo.scm on the example interpreter, and shows its stacks and its heap.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/support/packages.sh
need_packages "${build_packages[@]}"
bazel build --noshow_progress --show_result=0 //examples/scheme //tools/heapcensus >&2
PATH=$PWD/bazel-bin/examples/scheme:$PWD/bazel-bin/tools/heapcensus:$PATH

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

mkdir -p .build/demo
profile=.build/demo/scheme.census
show env HEAPCENSUS=out=$profile,holders=on scheme examples/scheme/demo.scm
show heapcensus top $profile --series stacks --limit 8
show heapcensus top $profile --limit 5
show heapcensus leaks $profile

cat <<END

For charts, run:
  bazel-bin/tools/heapcensus/heapcensus report $profile -o report.html
END
