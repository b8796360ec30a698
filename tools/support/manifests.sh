# shellcheck shell=bash
# Copies what an install_files target of Bazel's lists.

# copy_manifest MANIFEST OUTPUTS ROOT, where Bazel's outputs lie under OUTPUTS.
# Prints what it installs.
copy_manifest() {
  local source destination mode root=$3
  while IFS=$'\t' read -r source destination; do
    [[ $source != bazel-out/* ]] || source=$2/${source#bazel-out/*/bin/}
    mode=644
    [[ $destination != bin/* ]] || mode=755
    install -D -C -m "$mode" "$source" "$root/$destination"
    echo "$destination"
    # The linker looks for a shared library without its number.
    if [[ $destination == *.so.[0-9]* ]]; then
      ln -sf "${destination##*/}" "$root/${destination%.so.*}.so"
      echo "${destination%.so.*}.so"
    fi
  done <"$1"
}
