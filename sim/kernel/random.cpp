#include "sim/kernel/random.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace hopcast {

RandomStream::RandomStream(std::uint64_t seed, std::string_view purpose, std::uint64_t index) : state_(seed) {
  for (const char letter : purpose) {
    state_ = next() ^ static_cast<unsigned char>(letter);
  }
  state_ = mix_bits(next() ^ index);
}

double RandomStream::exponential(double mean) { return -mean * std::log1p(-uniform()); }

std::vector<int> RandomStream::permutation(int count) {
  std::vector<int> items(count);
  std::iota(items.begin(), items.end(), 0);
  for (int left = count; left > 1; --left) {
    std::swap(items[left - 1], items[below(left)]);
  }
  return items;
}

}  // namespace hopcast
