#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace hopcast {

/// Something the user gave is wrong or past a limit. The message is written for that user.
///
/// A message or a note names an argument of the application library in backquotes, as in "give `nodes`". The
/// command line puts its own flag in that place.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs `action`, and puts "PLACE: " before the message of an InputError that it throws.
auto in_context(std::string_view place, const auto& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(std::string(place).append(place.empty() ? "" : ": ").append(error.what()));
  }
}

}  // namespace hopcast
