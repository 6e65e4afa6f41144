#include "scenarios/sweeps/baseline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "scenarios/format/axis.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// The value's label in the results, however the user spelt it.
Cell label_of(const std::string& key, const std::string& value) {
  ScenarioSet alone = ScenarioSet::parse("{}");
  alone.sweep(key, value);
  if (alone.size() > 1) {
    throw InputError(fmt::format("{} is several values", quote(value)));
  }
  return alone.parameters(0).front().second;
}

const SweptKey& find_swept(const std::vector<SweptKey>& all, const std::string& key) {
  const auto found = std::ranges::find(all, key, &SweptKey::key);
  if (found == all.end()) {
    std::vector<std::string_view> keys;
    std::ranges::transform(all, std::back_inserter(keys), &SweptKey::key);
    throw InputError(fmt::format("{} is not swept{}{}", quote(key), all.empty() ? "" : "; the sweep has ",
                                 fmt::join(keys, ", ")));
  }
  return *found;
}

}  // namespace

Baseline::Baseline(const ScenarioSet& scenarios, std::span<const KeyValue> values) {
  const std::vector<SweptKey> all = scenarios.swept_keys();
  // By stride and count, which keys that vary together share: the indices that fit all of their values.
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::size_t>> fitting;
  in_context("baseline", [&] {
    for (const auto& [key, value] : values) {
      const SweptKey& swept = find_swept(all, canonical_key(key));
      const auto [place, is_new] =
          fitting.try_emplace({swept.stride, swept.labels.size()}, swept.labels.size());
      std::vector<std::size_t>& indices = place->second;
      if (is_new) {
        std::iota(indices.begin(), indices.end(), 0);
      }
      const Cell wanted = swept.is_layers ? swept.labels[index_of_name(swept.labels, value, swept.key)]
                                          : label_of(swept.key, value);
      std::erase_if(indices, [&](std::size_t index) { return swept.labels[index].value != wanted.value; });
      if (indices.empty()) {
        throw InputError(fmt::format("no point has {} at {}{}", swept.key, quote(value),
                                     is_new ? "; add it to the sweep" : " beside the other values"));
      }
    }
    for (const auto& [shape, indices] : fitting) {
      const auto differs = [&, &stride = shape.first, &own = indices](const SweptKey& swept) {
        return swept.stride == stride && swept.labels.size() > own.back() &&
               swept.labels[own.front()].value != swept.labels[own.back()].value;
      };
      if (const auto other = std::ranges::find_if(all, differs); other != all.end()) {
        throw InputError(fmt::format("several points fit; also give the value of {}", other->key));
      }
      pins_.push_back({shape.first, shape.second, indices.front()});
    }
  });
}

std::size_t Baseline::of(std::size_t point) const {
  for (const Pin& pin : pins_) {
    point = point - point / pin.stride % pin.count * pin.stride + pin.index * pin.stride;
  }
  return point;
}

}  // namespace hopcast
