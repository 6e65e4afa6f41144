// Takes the place of the OTF2 reader in a build without that library.

#include "scenarios/traces/trace_files.hpp"
#include "sim/units/error.hpp"

namespace hopcast {

Recording read_otf2(const std::filesystem::path& anchor) {
  throw InputError(anchor.string() +
                   ": this Hopcast was built without OTF2; install one that has it, by Spack or from source");
}

}  // namespace hopcast
