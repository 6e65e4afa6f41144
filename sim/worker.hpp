#pragma once

#include <functional>
#include <string>

namespace hopcast {

/// Runs `work` in a copy of this process, for code that has global state, and returns what it returned.
/// Throws InputError if the copy dies, or with the message of any exception that `work` throws.
std::string in_worker_process(const std::function<std::string()>& work);

}  // namespace hopcast
