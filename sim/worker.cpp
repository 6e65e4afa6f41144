#include "sim/worker.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <memory>
#include <system_error>

#include "sim/error.hpp"

namespace hopcast {
namespace {

constexpr int exit_threw = 2;

[[noreturn]] void refuse(std::string_view action) {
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

}  // namespace

std::string in_worker_process(const std::function<std::string()>& work) {
  // A file and no pipe: other threads' workers would inherit a pipe, and keep it from ending.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      fdopen(memfd_create("hopcast", MFD_CLOEXEC), "w+"), std::fclose);
  const pid_t worker = file ? fork() : -1;
  if (worker < 0) {
    refuse("start");
  }
  if (worker == 0) {
    serve(work, file.get());
  }
  int status = 0;
  while (waitpid(worker, &status, 0) < 0) {
    if (errno != EINTR) {
      refuse("wait for");
    }
  }
  if (WIFSIGNALED(status)) {
    throw InputError(fmt::format("the worker process was ended by signal {}; did it run out of memory?",
                                 WTERMSIG(status)));
  }
  std::string reply(std::max<off_t>(lseek(fileno(file.get()), 0, SEEK_END), 0), '\0');
  if (std::fseek(file.get(), 0, SEEK_SET) != 0 ||
      std::fread(reply.data(), 1, reply.size(), file.get()) != reply.size()) {
    refuse("hear from");
  }
  if (WEXITSTATUS(status) != 0) {
    throw InputError(WEXITSTATUS(status) == exit_threw ? reply : "the worker process failed");
  }
  return reply;
}

}  // namespace hopcast
