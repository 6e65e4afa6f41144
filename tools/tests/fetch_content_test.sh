#!/usr/bin/env bash
# fetch_content_test.sh PROGRAM [CMAKE OPTION...] builds the example project that fetches Hopcast, tries it, and keeps
# it as PROGRAM, which has all of hopcast's commands.
set -euo pipefail
# shellcheck source=tools/tests/packaging.sh
source "$(dirname "$0")/packaging.sh"

quietly cmake -S source/tools/examples/own-collective -B build -DHOPCAST_REPOSITORY="file://$scratch/source" \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "${@:2}"
quietly cmake --build build --target my-hopcast
predicts FetchContent build/my-hopcast run scenario.json --set workload.algorithm=two-hops
install -D build/my-hopcast "$1"
