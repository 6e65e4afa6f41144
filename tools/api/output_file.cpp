#include "tools/api/output_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <set>

#include "scenarios/traces/trace_files.hpp"
#include "sim/process/file_guard.hpp"
#include "sim/units/error.hpp"

namespace hopcast {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, int error) {
  throw InputError(fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(error)));
}

bool write_directly(const fs::path& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  return file.good();
}

/// While it lives, Ctrl-C and a kill wait, so that they leave no draft behind.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    sigaddset(&held, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &held, &earlier_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &earlier_, nullptr); }

 private:
  sigset_t earlier_{};
};

void check_writable(const fs::path& path) {
  if (fs::is_directory(path) || !path.has_filename()) {
    refuse(path, EISDIR);
  }
  if (access((fs::exists(path) ? path : fs::absolute(path).parent_path()).c_str(), W_OK) != 0) {
    refuse(path, errno);
  }
}

}  // namespace

void note_inputs(const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    std::ranges::for_each(parts_of_trace(input), note_input);
  }
}

void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs) {
  const FileGuard guard;
  note_inputs(inputs);
  std::set<fs::path> seen;
  for (const std::string& output : outputs) {
    if (output.empty()) {
      continue;
    }
    note_output(output);
    check_writable(output);
    const bool is_stream = fs::exists(output) && !fs::is_regular_file(output);
    if (!is_stream && !seen.insert(fs::weakly_canonical(fs::absolute(output))).second) {
      throw InputError(fmt::format("two of the outputs are one file, {}", output));
    }
  }
}

void write_file(const fs::path& path, std::string_view text) {
  if (fs::exists(path) && !fs::is_regular_file(path)) {   // a pipe or a device must not be replaced
    if (!write_directly(path, text) && errno != EPIPE) {  // `head` has seen enough
      refuse(path, errno);
    }
    return;
  }
  note_output(path);
  const SignalsHeld held;
  const fs::path target = fs::weakly_canonical(path);
  const fs::path draft = fmt::format("{}.{}.tmp", target.string(), getpid());
  if (!write_directly(draft, text)) {
    const int error = errno;
    fs::remove(draft);
    refuse(path, error);
  }
  if (fs::exists(target)) {
    fs::permissions(draft, fs::status(target).permissions());
  }
  fs::rename(draft, target);
}

}  // namespace hopcast
