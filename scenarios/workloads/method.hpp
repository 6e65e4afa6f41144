#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace hopcast {

/// How a benchmark repeats what it times.
enum class Method : std::uint8_t {
  once,     ///< From rest
  barrier,  ///< Each rank times itself from when it leaves a barrier
  loop,     ///< Back to back
};
inline constexpr std::array<std::string_view, 3> method_names{"once", "barrier", "loop"};

}  // namespace hopcast
