#!/usr/bin/env bash
# Builds the .deb and the wheel into BUILD/packages. Then it runs a scenario outside the checkout from each, from
# a pip install of a git URL, and from a CMake project that finds the installed library. The programs of the manual
# and of earlier releases are built against the installed headers.
set -euo pipefail
build=$1
packages=$build/packages
python=${HOPCAST_PYTHON3:-/usr/bin/python3}
unset PYTHONPATH
# shellcheck source=tools/tests/packaging.sh
source "$(dirname "$0")/packaging.sh"

# carries DATA NOTICES COMMAND
carries() {
  test -f "$1/presets/infiniband-edr.json" -a -f "$1/examples/own-collective/main.cpp"
  grep -q 'Permission is hereby granted' "$2/chartjs.txt" "$2/nlohmann_json.txt"
  quietly "$3" run "$1/examples/sharp.json" --report report.html
  grep -q 'Chart.js v' report.html
}

# The checkout's flags, for ccache.
flags=(-DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
  "-D$(grep '^HOPCAST_WARNINGS_AS_ERRORS' "$build/CMakeCache.txt")")
CXX=$(sed -n 's/^CMAKE_CXX_COMPILER:[A-Z]*=//p' "$build/CMakeCache.txt")
export CMAKE_ARGS=${flags[*]} SKBUILD_BUILD_DIR=build CXX

mkdir -p "$packages"
rm -f "$packages"/*.deb "$packages"/*.whl
quietly cpack --config "$build/CPackConfig.cmake" -B "$scratch/cpack"
cp cpack/*.deb "$packages"
dpkg-deb --field "$packages"/*.deb Depends | grep -q simgrid
dpkg-deb --extract "$packages"/*.deb deb
predicts "the .deb" deb/usr/bin/hopcast run scenario.json
carries deb/usr/share/hopcast deb/usr/share/doc/hopcast/licenses deb/usr/bin/hopcast

quietly cmake --install "$build" --prefix "$scratch/prefix"
example=prefix/share/hopcast/examples/own-collective

# found FOLDER builds a project against the installed Hopcast.
found() {
  quietly cmake -S "$1" -B "found-${1##*/}" -DCMAKE_PREFIX_PATH="$scratch/prefix" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
  quietly cmake --build "found-${1##*/}"
}

found $example
predicts find_package found-own-collective/my-hopcast run scenario.json --set workload.algorithm=two-hops
found source/tools/compatibility/tests
predicts "a program of 0.1" found-tests/bin/released-own-collective run scenario.json --set workload.algorithm=two-hops

mkdir manual
fence='```'
sed -n "/^${fence}cmake/,/^$fence/{/^$fence/!p}" source/docs/library.md >manual/CMakeLists.txt
sed -n "/^${fence}cpp/,/^$fence/{/^$fence/!p}" source/docs/library.md >manual/main.cpp
found manual
found-manual/mine >lines
grep -qx '2 nodes: 1.4 us' lines

# pip fetches what builds the wheel, unless micromamba is here to take that from conda-forge.
export TMPDIR=$scratch
pip=(-m pip --disable-pip-version-check)
isolation=()
backend=$build/wheel-tools
if command -v micromamba >/dev/null; then
  version=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
  [[ -d $backend ]] ||
    quietly micromamba create -y -p "$backend" -c conda-forge "python=$version" scikit-build-core
  backend=$backend/lib/python$version/site-packages
  isolation=(--no-build-isolation --no-index)
fi

for name in builder wheel git; do
  "$python" -m venv $name
done
PYTHONPATH=$backend quietly builder/bin/python "${pip[@]}" wheel "${isolation[@]}" -w "$packages" ./source
quietly wheel/bin/python "${pip[@]}" install --no-index "$packages"/*.whl
PYTHONPATH=$backend quietly git/bin/python "${pip[@]}" install "${isolation[@]}" "git+file://$scratch/source"
rm -rf source
for name in wheel git; do
  predicts "pip install from $name" $name/bin/hopcast run scenario.json
  site=$(echo $name/lib/python*/site-packages)
  carries "$site/hopcast" "$(echo "$site"/hopcast-*.dist-info/licenses)" $name/bin/hopcast
  test -f "$site/hopcast/py.typed" -a -f "$site/hopcast/_core.pyi"
  $name/bin/python -c 'import hopcast; assert hopcast.run(hopcast.EXAMPLES / "ping-pong.json")'
  quietly $name/bin/python "$site/hopcast/examples/own_collective.py" check "$site/hopcast/examples/allreduce.json" \
    --verify --set workload.algorithm=two-way-ring --set workload.size=1KiB
done
ls "$packages"
