#!/usr/bin/env bash
# Real Open MPI runs on small testbeds. A busy computer only makes it slower, so the checks are of least times.
set -euo pipefail
export HOPCAST_BUILD=$1
testbed=$(cd "$(dirname "$0")/../testbed" && pwd)/testbed.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

if ! unshare --map-root-user --net --mount --pid --fork ip tuntap add tap0 mode tap; then
  echo "this user cannot make namespaces and tap devices" >&2
  exit 77
fi
echo '{"machine": {"preset": "ethernet-100g-tcp", "link": {"rate": "100Mb/s"}, "routing": "static"}}' >machine.json

fail() {
  echo "$1" >&2
  exit 1
}

# measure SIZE KEY=VALUE...
measure() {
  local settings=("${@:2}")
  # shellcheck disable=SC2048,SC2086 # each setting is two words
  "$testbed" machine.json ${settings[*]/#/--set } -- \
    "$HOPCAST_BUILD/bin/hopcast-measure" --max-size "$1" --milliseconds 1 -o times.csv
}

# takes MICROSECONDS PATTERN: the slowest rank's time in that row is at least this.
takes() {
  grep "^$2,max," times.csv | awk -F, -v least="$1" '$7 >= least { found = 1 } END { exit !found }' ||
    fail "$2 took less than $1 us: $(grep "^$2," times.csv)"
}

# Two leaves of two hosts, with two spines. A bucket lets its first 3,200 B pass at once.
measure 16384 machine.nodes=4 machine.topology.type=fat-tree machine.topology.radix=4 machine.topology.levels=2 \
  machine.topology.uplink_rate=10Mb/s
takes $(((16384 - 3200) * 8 / 100)) ping-pong,,2,1,16384
takes $(((2 * 16384 - 3200) * 8 / 10)) alltoall,,4,1,16384 # each uplink carries two blocks

measure 1024 machine.nodes=2 machine.sites=2 machine.wan.latency=1ms machine.wan.bandwidth=50Mb/s
takes 1000 ping-pong,,2,1,1

"$testbed" machine.json --set machine.rail_speeds=[1,0.5] -- sh -c 'hostname; tc qdisc show; ip route' >seen
grep -q 'dev rail1 .*rate 50Mbit' seen || fail "the second rail is not at half the rate"
[[ $(grep -c '^host[01]$' seen) == 2 ]] || fail "the two ranks are not on two hosts"
! grep -q -e default -e ' via ' seen || fail "a host has a way out"

# Even a kill leaves no process, and so no namespace.
cp "$(command -v sleep)" sleeper
"$testbed" machine.json -- "$scratch/sleeper" 600 &
until pgrep -f "^$scratch/sleeper" >/dev/null; do
  kill -0 $!
  sleep 0.1
done
kill -KILL $!
wait $! 2>/dev/null || true
timeout 60 bash -c "while pgrep -f '$scratch/[s]leeper' >/dev/null; do sleep 0.1; done" || fail "ranks outlive the testbed"

refuses() {
  ! "$testbed" machine.json "${@:2}" 2>refusal || fail "it took ${*:2}"
  grep -q "$1" refusal || fail "it does not say: $1"
}
refuses 'at most 1 Gb/s' --set machine.link.rate=100Gb/s
refuses '2 to 32 hosts' --set machine.nodes=33
refuses 'would overwrite' -o machine.json
refuses 'by the destination alone' --set machine.nodes=8 --set machine.routing=ecmp \
  --set 'machine.topology={"type": "fat-tree", "radix": 6, "oversubscription": 2}'
