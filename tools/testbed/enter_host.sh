#!/usr/bin/env bash
# enter_host.sh HOST COMMAND... stands in for ssh. Each host has its own name, so that Open MPI takes it for a node.
# shellcheck disable=SC2016 # the inner shell expands these
exec ip netns exec "$1" unshare --uts bash -c 'hostname "$1" && eval "${*:2}"' enter_host "$@"
