#pragma once

#include <stdexcept>

namespace hopcast {

/// Something the user gave is wrong or past a limit. The message is written for that user.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace hopcast
