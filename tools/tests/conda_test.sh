#!/usr/bin/env bash
# Builds the conda package into BUILD/packages/conda, from conda-forge alone. Then it installs that in a clean
# environment, and runs a scenario outside the checkout.
set -euo pipefail
channel=$1/packages/conda
builder=$1/conda-tools
# shellcheck source=tools/tests/packaging.sh
source "$(dirname "$0")/packaging.sh"

[[ -d $builder ]] || quietly micromamba create -y -p "$builder" -c conda-forge rattler-build
quietly "$builder/bin/rattler-build" build -c conda-forge --recipe source/tools/packaging/conda --output-dir made
mkdir -p "$channel"
cp -r made/linux-* made/noarch "$channel"
rm -rf source made
quietly micromamba create -y -p "$scratch/env" -c "$channel" -c conda-forge hopcast

clean() { env -i "$scratch/env/bin/$1" "${@:2}"; }

# refuses WORDS ARGUMENT...
refuses() {
  local status=0
  clean hopcast "${@:2}" 2>refusal || status=$?
  test $status = 2
  grep -q "$1" refusal
}

predicts "the conda package" clean hopcast run scenario.json
clean python -c 'import hopcast; assert hopcast.run("scenario.json")[0]["time_us"] == 1.4'
examples=env/share/hopcast/examples
quietly clean hopcast run $examples/own-cluster.json --report report.html
quietly clean hopcast import $examples/loopback/tcp.csv
refuses "without SimGrid" run scenario.json --set engine=simgrid
touch a.otf2
refuses "without OTF2" run $examples/trace.json --set workload.file=a.otf2
ls "$channel"/linux-*/*.conda
