#pragma once

#include <filesystem>
#include <memory>

namespace hopcast {

/// While it lives, this thread's work cannot write a file that it reads, in whichever order it meets the two.
/// Every reader calls `note_input`, and every writer `note_output`.
class FileGuard {
 public:
  struct Files;

  /// By default it joins this thread's guard, if there is one. Another thread joins with that one's
  /// `files()`.
  explicit FileGuard(std::shared_ptr<Files> shared = files());
  FileGuard(const FileGuard&) = delete;
  FileGuard& operator=(const FileGuard&) = delete;
  ~FileGuard();

  static std::shared_ptr<Files> files();

 private:
  std::shared_ptr<Files> outer_;
};

// Each throws InputError if the file has been noted as the other kind, under any name. Pipes and devices
// pass.
void note_input(const std::filesystem::path& path);
void note_output(const std::filesystem::path& path);

}  // namespace hopcast
