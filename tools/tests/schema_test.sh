#!/usr/bin/env bash
# An independent validator accepts every example, as written and as resolved, and refuses what Hopcast refuses.
set -euo pipefail
hopcast=$1 validator=$2 examples=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$hopcast" schema -o "$scratch/schema.json"
instances=()
for example in "$examples"/*.json; do
  resolved=$scratch/resolved-$(basename "$example")
  "$hopcast" check "$example" -o "$resolved"
  instances+=(-i "$example" -i "$resolved")
done
"$validator" "${instances[@]}" "$scratch/schema.json"

for bad in '{"machine": {"nodez": 2}}' '{"machine": {"nodes": 0}}' '{"machine": {"loggp": {"L": 900}}}' \
  '{"workload": {"type": "ping-pong", "window": 2}}'; do
  echo "$bad" >"$scratch/bad.json"
  if "$validator" -i "$scratch/bad.json" "$scratch/schema.json" 2>/dev/null; then
    echo "the schema accepts $bad" >&2
    exit 1
  fi
done
