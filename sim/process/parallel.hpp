#pragma once

#include <cstddef>
#include <functional>

namespace hopcast {

/// The number of cores that this process may use, which a batch system may have limited.
int available_cores();

/// Calls `work` with each index below `count`, on up to `threads` threads. If calls throw, it starts no more
/// and rethrows the error of the lowest index, whatever the number of threads.
void in_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace hopcast
