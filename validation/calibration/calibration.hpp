#pragma once

#include <span>
#include <string>
#include <vector>

#include "validation/comparison/comparison.hpp"
#include "validation/comparison/setup.hpp"

namespace hopcast {

enum class Basis : std::uint8_t { fitted, given, assumed };

/// One key of the machine file: its value, and where that comes from.
struct ParameterEstimate {
  std::string key;
  /// The value, formatted for people.
  std::string value;
  Basis basis;
  /// The benchmark that would determine an assumed value.
  std::string remedy;
};

struct Calibration {
  /// The text of a machine file, which a scenario `extends`.
  std::string text;
  std::vector<ParameterEstimate> findings;
  std::vector<std::string> notes;

  Setup machine() const { return Setup::parse(text, "the calibrated machine"); }
};

/// Fits, through the simulator, all that `known` leaves open and the measurements determine. The rest keeps
/// the preset's value. Throws InputError.
Calibration calibrate(const Setup& known, std::span<const Measurement> measurements,
                      const Effort& effort = {});

}  // namespace hopcast
