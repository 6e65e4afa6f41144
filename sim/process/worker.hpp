#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

namespace hopcast {

/// Runs `work` in a copy of this process, for code that has global state, and returns what it returned.
/// Throws InputError if the copy dies, or with the message of any exception that `work` throws.
std::string in_worker_process(const std::function<std::string()>& work);

/// Replaces fork() for workers, in a program with an interpreter whose lock the copy must be able to take.
void fork_workers_by(pid_t (*own_fork)());

}  // namespace hopcast
