#!/bin/sh
# What `make install` runs, from the repository's root.
set -eu
destdir=$1 prefix=$2 libdir=$3 version=$4 library=$5 ops_header=$6

case $prefix in /*) ;; *) echo "PREFIX is $prefix; it must be an absolute path" >&2; exit 1 ;; esac
case $libdir in /*) echo "LIBDIR is $libdir; it must be relative to PREFIX" >&2; exit 1 ;; esac

major=${version%%.*}
include=$destdir$prefix/include
lib=$destdir$prefix/$libdir

# Writes a template of this folder into another.
fill() {
  escaped_prefix=$(printf %s "$prefix" | sed 's/[\\&|]/\\&/g')
  sed -e "s|@PREFIX@|$escaped_prefix|" -e "s|@LIBDIR@|$libdir|" -e "s|@VERSION@|$version|" -e "s|@MAJOR@|$major|" \
    "bindings/install/$1.in" >"$2/$1"
}

umask 022
mkdir -p "$include/ndops" "$lib/pkgconfig" "$lib/cmake/ndops"
install -m 644 include/ndops.h bindings/cpp/ndops.hpp "$include"
install -m 644 bindings/cpp/ndops/*.hpp "$ops_header" "$include/ndops"
install -m 755 "$library" "$lib/libndops.so.$version"
ln -sf "libndops.so.$version" "$lib/libndops.so.$major"
ln -sf "libndops.so.$major" "$lib/libndops.so"
fill ndops.pc "$lib/pkgconfig"
fill ndopsConfig.cmake "$lib/cmake/ndops"
fill ndopsConfigVersion.cmake "$lib/cmake/ndops"
echo "Installed ndops $version in $destdir$prefix"
