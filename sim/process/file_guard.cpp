#include "sim/process/file_guard.hpp"

#include <sys/stat.h>

#include <map>
#include <mutex>
#include <utility>

#include "sim/units/error.hpp"

namespace hopcast {

struct FileGuard::Files {
  struct Use {
    std::string input_name;  // empty unless it is read
    bool is_output = false;
  };
  std::mutex mutex;
  std::map<std::pair<dev_t, ino_t>, Use> uses;
};

namespace {

thread_local std::shared_ptr<FileGuard::Files> guarded_files;

void note_use(const std::filesystem::path& path, bool is_output) {
  struct stat file{};
  if (!guarded_files || stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) {
    return;
  }
  const std::scoped_lock lock(guarded_files->mutex);
  FileGuard::Files::Use& use = guarded_files->uses[{file.st_dev, file.st_ino}];
  if (is_output) {
    use.is_output = true;
  } else {
    use.input_name = path;
  }
  if (use.is_output && !use.input_name.empty()) {
    throw InputError("the output would overwrite " + use.input_name);
  }
}

}  // namespace

FileGuard::FileGuard(std::shared_ptr<Files> shared)
    : outer_(std::exchange(guarded_files, std::move(shared))) {}

FileGuard::~FileGuard() { guarded_files = std::move(outer_); }

std::shared_ptr<FileGuard::Files> FileGuard::files() {
  return guarded_files ? guarded_files : std::make_shared<Files>();
}

void note_input(const std::filesystem::path& path) { note_use(path, false); }

void note_output(const std::filesystem::path& path) { note_use(path, true); }

}  // namespace hopcast
