#!/usr/bin/env bash
# Plants the faults that a batch or the cache could hide, and expects tidy.py to name the line of each.
set -euo pipefail
tidy=$(cd "$(dirname "$0")/.." && pwd)/tidy.py
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_CACHE_HOME=$scratch/cache

mkdir -p sim build/Unity
echo "#pragma once
int twice(int value);
int thrice(int value);" >sim/a.hpp
echo '#include "sim/a.hpp"
int twice(int value) { return 2 * value; }' >sim/a.cpp
echo '#include "sim/a.hpp"' | tee sim/c.cpp >sim/d.cpp # so that there is a precompiled header
printf '#include "%s"\n' "$scratch"/sim/{a,b,c,d}.cpp >build/Unity/batch.cxx
echo "[{\"file\": \"$scratch/build/Unity/batch.cxx\", \"command\": \"c++ -std=c++20 -Wall -I$scratch -o batch.o\"}]" \
  >build/compile_commands.json

# finds PATTERN LINE...: with these lines in b.cpp.
finds() {
  printf '%s\n' "${@:2}" >sim/b.cpp
  if "$tidy" build >log || ! grep -qE "$1" log; then
    cat log >&2
    echo "tidy.py did not report: $1" >&2
    exit 1
  fi
}

header='#include "sim/a.hpp"'
finds 'b.cpp:2:.*DivideZero' "$header" 'int thrice(int value) { return value == 0 ? 3 / value : 0; }'
finds 'b.cpp:3:.*unused-using' "$header" 'namespace other { struct Type; }' 'using other::Type;'
finds 'b.cpp:1:.*undeclared' 'int thrice(int value) { return twice(value) + value; }'
finds 'b.cpp:2:.*Wshadow' "$header" 'int thrice(int value) { { const int value = 3; return value; } }'

clean=("$header" 'int thrice(int value) { return 3 * value; }')
printf '%s\n' "${clean[@]}" >sim/b.cpp
"$tidy" build >log
"$tidy" build | grep -q '0 of 5'
echo 'int BadName();' >>sim/a.hpp
finds 'a.hpp:4:.*identifier-naming' "${clean[@]}"
