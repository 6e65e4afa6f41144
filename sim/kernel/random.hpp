#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace hopcast {

/// SplitMix64's finaliser: every bit of the input reaches every bit of the result.
constexpr std::uint64_t mix_bits(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// SplitMix64 (Steele, Lea and Flood, 2014), whose 8 bytes of state let every core have a stream.
/// The distributions are written out because the standard library's differ between vendors.
class RandomStream {
 public:
  explicit RandomStream(std::uint64_t state) : state_(state) {}
  /// Streams with another `purpose` or `index` are independent: drawing from one leaves the others as they
  /// were.
  RandomStream(std::uint64_t seed, std::string_view purpose, std::uint64_t index = 0);

  std::uint64_t next() { return mix_bits(state_ += 0x9e3779b97f4a7c15); }
  /// A uniform number in [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  /// A uniform integer in [0, bound). The bias is under 2^-32.
  int below(int bound) { return static_cast<int>(next() % static_cast<std::uint64_t>(bound)); }
  double exponential(double mean);
  /// 0 to count - 1 in random order.
  std::vector<int> permutation(int count);

 private:
  std::uint64_t state_;
};

}  // namespace hopcast
