#!/usr/bin/env bash
# fuzz.sh BUILD SECONDS [PARSER...] fuzzes each parser for so long; for 0 seconds, it only runs the seeds.
# The corpus grows in BUILD/corpus, and what fails goes to BUILD/findings.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$1
seconds=$2
shift 2
cd "$root/tools/fuzz/cases"
(($# > 0)) || set -- *

samples=$root/../shared/formats
declare -A more_seeds=(
  [scenario]="$root/scenarios/examples"
  [topology]="$samples/ibnetdiscover:$samples/slurm-topology"
  [trace]="$samples/goal:$samples/simgrid-ti"
  [chakra]="$samples/chakra"
  [log]="$samples/osu:$samples/imb:$samples/nccl-tests:$samples/netgauge:$samples/netpipe:$samples/perftest"
)

# The keys and names of the formats, which a fuzzer would take long to guess.
grep -oE '[A-Za-z][A-Za-z0-9_-]+' <(grep -ohE "\`[^\`]+\`" "$root"/docs/*.md) | sort -u | sed 's/.*/"&"/' >"$build/words"

status=0
for parser in "$@"; do
  seeds=("$parser")
  IFS=: read -ra folders <<<"${more_seeds[$parser]:-}"
  for folder in "${folders[@]}"; do
    [[ ! -d $folder ]] || seeds+=("$folder")
  done
  length=(-max_total_time="$seconds")
  ((seconds > 0)) || length=(-runs=0)
  mkdir -p "$build/corpus/$parser" "$build/findings"
  log=$build/findings/$parser.log
  if HOPCAST_PARSER=$parser "$build/bin/hopcast-fuzz" "${length[@]}" -max_len=4096 -timeout=60 -rss_limit_mb=8192 \
    -entropic_scale_per_exec_time=1 -dict="$build/words" -artifact_prefix="$build/findings/$parser-" \
    "$build/corpus/$parser" "${seeds[@]}" 2>"$log"; then
    echo "fuzz: $parser: $(tail -n 1 "$log")"
  else
    grep -v '^#[0-9]' "$log" | tail -n 60 >&2
    status=1
  fi
done
exit $status
