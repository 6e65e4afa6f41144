#!/usr/bin/env bash
# launch.sh PLAN PROGRAM [ARGUMENT...] is the first process in the testbed's namespaces. It builds the network there,
# and starts Open MPI on the first host.
set -euo pipefail
(($$ == 1)) || {
  echo "testbed: start testbed.sh, which makes the namespaces for this script" >&2
  exit 2
}
here=$(dirname "$0")
# shellcheck source=tools/testbed/network.sh
source "$here/network.sh"

mount -t tmpfs testbed /run
mount -t tmpfs testbed /dev/shm
build_network "$1"

# Open MPI splits its agent's command at blanks, and the checkout's path may have some.
cp "$here/enter_host.sh" /run/enter_host
export TMPDIR=/run OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# mca NAME VALUE, unless the user has set it.
mca() {
  local name=OMPI_MCA_$1
  export "$name=${!name:-$2}"
}
mca pml ob1
mca btl self,vader,tcp
mca osc sm,pt2pt # Debian turns off pt2pt, the only one-sided component for TCP
mca mpi_yield_when_idle 1 # the hosts share this computer's cores
mca hwloc_base_binding_policy none
mca plm_rsh_agent /run/enter_host
mca oob_tcp_if_include launcher
rails=("${!rail_rates[@]}")
mca btl_tcp_if_include "$(IFS=, && echo "${rails[*]/#/rail}")"
for rail in "${rails[@]}"; do # a real NIC would tell its rate, in Mb/s
  mca "btl_tcp_bandwidth_rail$rail" $(((rail_rates[rail] + 999999) / 1000000))
done

# Prints, for each second, the percentage of this computer's time that went on moving packets.
packet_load() {
  local ticks all moving last_all=0 last_moving=0
  while read -ra ticks </proc/stat; do
    all=$(($(IFS=+ && echo "${ticks[*]:1:8}"))) moving=$((ticks[6] + ticks[7]))
    ((last_all == 0 || all == last_all)) || echo $((100 * (moving - last_moving) / (all - last_all)))
    last_all=$all last_moving=$moving
    sleep 1
  done
}
packet_load >/run/packet_load &

/run/enter_host host0 "$(printf '%q ' mpirun --host "$(IFS=, && echo "${hosts[*]}")" "${@:2}")"
load=$(sort -n /run/packet_load | tail -n 1)
((${load:-0} <= 40)) || echo "testbed: moving packets took up to $load% of this computer's time, so it may have" \
  "set the pace in place of the cables; lower machine.link.rate" >&2
