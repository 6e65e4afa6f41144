# shellcheck shell=bash
# What the tests of the packages share. It turns to a scratch folder, where "source" is a repository of the checkout's
# files as they are now, committed or not.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

mkdir source
git -C "$root" ls-files -z --cached --others --exclude-standard |
  tar -C "$root" --null -T - --ignore-failed-read -c | tar -C source -x
git -C source init -q -b main
git -C source add -A
git -C source -c user.name=test -c user.email=test@localhost commit -qm source

# With a build folder in the same place beside the source, ccache has the objects of the checkout or of an earlier run.
export CMAKE_GENERATOR=Ninja CCACHE_BASEDIR=$scratch
CMAKE_BUILD_PARALLEL_LEVEL=$(nproc)
export CMAKE_BUILD_PARALLEL_LEVEL

# Shows what a command printed only if it fails.
quietly() {
  "$@" >"$scratch/log" 2>&1 || {
    cat "$scratch/log" >&2
    exit 1
  }
}

# predicts NAME COMMAND...: 2o + L + (s - 1)G is 1.4 us.
predicts() {
  local name=$1
  shift
  echo '{"machine": {"loggp": {"L": "900ns", "o": "200ns", "g": 0, "G": "1ns/B"}},
         "workload": {"type": "collective", "operation": "bcast", "size": 101}}' >scenario.json
  "$@" --format csv >rows.csv
  grep -q ',1\.4,' rows.csv
  echo "packages: $name runs a scenario"
}
