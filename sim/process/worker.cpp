#include "sim/process/worker.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <memory>
#include <system_error>

#include "sim/process/interruption.hpp"
#include "sim/units/error.hpp"

namespace hopcast {
namespace {

constexpr int exit_threw = 2;

std::atomic<pid_t (*)()> chosen_fork = fork;

[[noreturn]] void refuse_worker(std::string_view action) {
  throw InputError(
      fmt::format("cannot {} a worker process: {}", action, std::generic_category().message(errno)));
}

[[noreturn]] void serve(const std::function<std::string()>& work, std::FILE* file) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::string reply;
  int status = 0;
  try {
    reply = work();
  } catch (const std::exception& error) {
    reply = error.what();
    status = exit_threw;
  }
  const bool written =
      std::fwrite(reply.data(), 1, reply.size(), file) == reply.size() && std::fflush(file) == 0;
  _exit(written ? status : 1);  // the parent's buffers and destructors are not ours to run
}

/// Waits for the worker and returns its status. An interruption kills it.
int wait_for(pid_t worker) {
  {
    const std::stop_callback on_stop(InterruptionScope::token(), [worker] { kill(worker, SIGKILL); });
    // Not reaped yet, so that no other process can have its number while the callback stands.
    for (siginfo_t ended{}; waitid(P_PID, worker, &ended, WEXITED | WNOWAIT) < 0;) {
      if (errno != EINTR) {
        refuse_worker("wait for");
      }
    }
  }
  int status = 0;
  waitpid(worker, &status, 0);
  throw_if_interrupted();
  return status;
}

}  // namespace

void fork_workers_by(pid_t (*own_fork)()) { chosen_fork = own_fork; }

std::string in_worker_process(const std::function<std::string()>& work) {
  // A file and no pipe: other threads' workers would inherit a pipe, and keep it from ending.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      fdopen(memfd_create("hopcast", MFD_CLOEXEC), "w+"), std::fclose);
  const pid_t worker = file ? chosen_fork.load()() : -1;
  if (worker < 0) {
    refuse_worker("start");
  }
  if (worker == 0) {
    serve(work, file.get());
  }
  const int status = wait_for(worker);
  if (WIFSIGNALED(status)) {
    throw InputError(fmt::format("the worker process was ended by signal {}; did it run out of memory?",
                                 WTERMSIG(status)));
  }
  std::string reply(std::max<off_t>(lseek(fileno(file.get()), 0, SEEK_END), 0), '\0');
  if (std::fseek(file.get(), 0, SEEK_SET) != 0 ||
      std::fread(reply.data(), 1, reply.size(), file.get()) != reply.size()) {
    refuse_worker("hear from");
  }
  if (WEXITSTATUS(status) != 0) {
    throw InputError(WEXITSTATUS(status) == exit_threw ? reply : "the worker process failed");
  }
  return reply;
}

}  // namespace hopcast
