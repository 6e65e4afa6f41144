#!/usr/bin/env bash
# Fails if a layer includes a header of one that comes after it in the top CMakeLists.txt.
set -euo pipefail
cd "$(dirname "$0")/../.."

mapfile -t layers < <(sed -n 's/^add_subdirectory(\(.*\))$/\1/p' CMakeLists.txt)
status=0
for ((index = 0; index < ${#layers[@]} - 1; ++index)); do
  later=$(IFS='|' && echo "${layers[*]:index+1}")
  if git grep --untracked -nE "#include [\"<](\.\./|($later)/)" -- "${layers[index]}"; then
    echo "${layers[index]} may use only the layers before it" >&2
    status=1
  fi
done
exit $status
