#!/bin/sh
# Packs an install that works wherever it is unpacked. `make dist` runs this from the repository's root.
set -eu
folder=$1 version=$2 library=$3 ops_header=$4 notices=$5

name=ndops-$version-linux-$(uname -m)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
tree=$stage/$name

sh bindings/install/install.sh "$stage" "/$name" lib "$version" "$library" "$ops_header" >/dev/null
strip --strip-unneeded "$tree/lib/libndops.so.$version"
# pkg-config escapes the spaces of this folder itself, and quotes would keep its backslashes.
sed -i -e 's|^prefix=.*|prefix=${pcfiledir}/../..|' -e 's|"||g' "$tree/lib/pkgconfig/ndops.pc"

mkdir -p "$tree/examples/digits"
cp LICENSE "$notices" "$tree"
cp examples/*.[ch] examples/data/* "$tree/examples/digits"
mv "$tree/examples/digits/run_onnx.c" "$tree/examples"

tar --owner=0 --group=0 --mode=go=rX --sort=name -czf "$folder/$name.tar.gz" -C "$stage" "$name"
