"""The `hopcast` command with one more algorithm, written in Python.

    python3 own_collective.py run allreduce.json --sweep workload.algorithm=ring,two-way-ring
    python3 own_collective.py check allreduce.json --set workload.algorithm=two-way-ring --verify
"""

import sys

import hopcast


@hopcast.collective("allreduce")
async def two_way_ring(comm: hopcast.Communicator, call: hopcast.Call) -> None:
    """Half of the vector goes around the ring each way"""
    if not call.commutative:
        raise hopcast.InputError("two-way-ring needs a commutative operator")
    ranks = comm.size
    halves = {1: call.output.block(0, 2, call.element), -1: call.output.block(1, 2, call.element)}

    def block(way: int, step: int) -> hopcast.Slice:
        return halves[way].block((comm.rank - way * step) % ranks, ranks, call.element)

    await comm.copy(call.input, call.output)
    for step in range(2 * (ranks - 1)):
        reduces = step < ranks - 1  # then a reduce-scatter has ended, and an allgather follows
        requests = []
        arrivals = {}
        for tag, way in enumerate(halves):
            arrivals[way] = call.scratch(block(way, step + 1).size, tag) if reduces else block(way, step + 1)
            requests.append(comm.isend(block(way, step), (comm.rank + way) % ranks, tag))
            requests.append(comm.irecv(arrivals[way], (comm.rank - way) % ranks, tag))
        await comm.wait(requests)
        if reduces:
            for way, arrival in arrivals.items():
                await comm.reduce(arrival, block(way, step + 1), block(way, step + 1))


if __name__ == "__main__":
    sys.exit(hopcast.main())
