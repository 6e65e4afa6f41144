# The command, the C++ library and the Python package, from conda-forge's libraries alone. That channel has no SimGrid,
# OTF2 or Chart.js; docs/installing.md says what is missing without them.
package:
  name: hopcast
  version: 0.2.0

source:
  path: ../../..

build:
  number: 0
  skip: not linux
  script:
    - >-
      cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX=$PREFIX
      -DHOPCAST_TESTS=OFF -DHOPCAST_SIMGRID=OFF -DHOPCAST_OTF2=OFF -DHOPCAST_CHARTJS=OFF
      -DHOPCAST_PYTHON=ON -DPython3_EXECUTABLE=$PYTHON -DHOPCAST_PYTHON_DIR=$SP_DIR
    - cmake --build build --parallel $CPU_COUNT
    - cmake --install build --strip

requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.22
    - ninja
    - pkg-config
  host:
    - cli11
    - eigen
    - fmt
    - graphviz
    - libboost-headers
    - libprotobuf
    - nlohmann_json
    - pybind11
    - python
    - zlib
  run:
    - python

tests:
  - script:
      - hopcast run $PREFIX/share/hopcast/examples/allreduce.json
      - python -c "import hopcast; assert hopcast.run(hopcast.EXAMPLES / 'ping-pong.json')"

about:
  summary: A discrete-event simulator of HPC networks and MPI protocols
