"""The Spack package. It builds the branch main of the checkout that holds it."""

from pathlib import Path

from spack.package import conflicts, depends_on, extends, requires, variant, version  # type: ignore[import]
from spack_repo.builtin.build_systems.cmake import CMakePackage  # type: ignore[import]


class Hopcast(CMakePackage):  # type: ignore[misc]
    """A discrete-event simulator of HPC networks and MPI protocols."""

    git = Path(__file__).resolve().parents[6].as_uri()

    version("main", branch="main")

    variant("mpi", default=True, description="Build hopcast-measure, and with OTF2 the tracer")
    variant("otf2", default=True, description="Read traces in OTF2")
    variant("python", default=True, description="Build the Python package")
    variant("simgrid", default=False, description="Build the simgrid engine")

    requires("platform=linux")
    conflicts("%gcc@:11", msg="Hopcast needs C++20 as GCC 12 has it")

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("boost@1.74:", type="build")
    depends_on("cli11@2.1:", type="build")
    depends_on("eigen@3.4:", type="build")
    depends_on("fmt@9: +pic")
    depends_on("graphviz@2.42:")
    depends_on("nlohmann-json@3.10:")
    depends_on("protobuf@3.21:")
    depends_on("zlib-api")
    depends_on("mpi", when="+mpi")
    depends_on("otf2@3:", when="+otf2")
    # The engine uses parts of SimGrid that change with each version.
    depends_on("simgrid@=3.32", when="+simgrid")
    extends("python", when="+python")
    depends_on("python@3.10:", when="+python")
    depends_on("py-pybind11@2.10:", type="build", when="+python")

    def cmake_args(self) -> list[str]:
        arguments = [self.define("HOPCAST_TESTS", False)]
        arguments += [self.define_from_variant(f"HOPCAST_{name.upper()}", name)
                      for name in ("mpi", "otf2", "python", "simgrid")]
        if self.spec.satisfies("+python"):
            arguments.append(self.define("HOPCAST_PYTHON_DIR", self.spec["python"].package.platlib))
        return arguments
