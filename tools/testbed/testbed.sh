#!/usr/bin/env bash
# Builds a scenario's network in namespaces of its own, and runs an MPI program on it. docs/testbed.md says how.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
bin=${HOPCAST_BUILD:-$here/../../build}/bin

usage() {
  cat <<'END'
usage: tools/dev testbed SCENARIO [--set KEY=VALUE]... [-o FILE] [-- PROGRAM [ARGUMENT...]]

Builds the scenario's machine from network namespaces, runs Open MPI over TCP on it, and removes it again.

  --set KEY=VALUE   Changes the scenario, as in hopcast run
  -o FILE           Where hopcast-measure writes its CSV; by default standard output
  -- PROGRAM        Runs this MPI program in place of hopcast-measure
END
}

refuse() {
  echo "testbed: $1" >&2
  exit 2
}

scenario='' output='' settings=()
while (($# > 0)) && [[ $1 != -- ]]; do
  case $1 in
    -h | --help) usage && exit ;;
    --set) settings+=("${2:?--set needs KEY=VALUE}") && shift ;;
    -o) output=${2:?-o needs a file} && shift ;;
    -*) refuse "$1 is no option; see --help" ;;
    *)
      [[ -z $scenario ]] || refuse "give one scenario, and put a program after --"
      scenario=$1
      ;;
  esac
  shift
done
[[ -n $scenario ]] || refuse "give a scenario or a machine file; see --help"
if (($# > 1)); then
  [[ -z $output ]] || refuse "-o is for hopcast-measure; give your program its own arguments"
  program=("${@:2}")
else
  [[ ! $output -ef $scenario ]] || refuse "the output would overwrite $scenario"
  # At 100 Mb/s the usual sizes would take hours.
  program=("$bin/hopcast-measure" --max-size 262144 ${output:+-o "$output"})
fi
plan=$("$bin/hopcast-testbed-plan" "$scenario" "${settings[@]}")

# The kernel removes a namespace with its last process, and ends all processes with the first of their PID namespace.
# That one dies with unshare, and unshare with this script, so nothing is left however the script ends.
setpriv --pdeathsig KILL unshare --map-root-user --net --mount --pid --mount-proc --kill-child \
  "$here/launch.sh" "$plan" "${program[@]}" &
wait $!
