#!/usr/bin/env bash
# Prints the Cabal package's description.
#   fill_cabal.sh TEMPLATE VERSION_FILE LINKING_H SOURCE...
set -euo pipefail
template=$1
version=$(cat "$2")
link_option=$(sed -n 's/^#define HCEN_GHC_LINK_OPTION "\(.*\)"$/\1/p' "$3")
shift 3

sources=(core/heapcensus.c)
for file; do
  [[ $file != lib/* ]] || file=core/${file##*/}
  [[ $file != *.c ]] || sources+=("$file")
done
sed -e "s|@VERSION@|$version|" -e "s|@LINK_OPTION@|${link_option:?}|" \
  -e "s|@C_SOURCES@|${sources[*]}|" "$template"
