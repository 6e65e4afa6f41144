#include "sim/process/memory_limit.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>

namespace hopcast {

Bytes memory_limit() {
  std::int64_t limit = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (rlimit own{}; getrlimit(RLIMIT_AS, &own) == 0 && std::cmp_less(own.rlim_cur, limit)) {
    limit = static_cast<std::int64_t>(own.rlim_cur);
  }
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    std::filesystem::path folder = "/sys/fs";
    for (const auto& name : std::filesystem::path(line.starts_with("0::") ? "cgroup" + line.substr(3) : "")) {
      folder /= name;
      // A group without a limit has "max".
      if (std::int64_t bytes = 0; std::ifstream(folder / "memory.max") >> bytes) {
        limit = std::min(limit, bytes);
      }
    }
  }
  return Bytes(limit);
}

}  // namespace hopcast
