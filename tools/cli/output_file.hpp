#pragma once

#include <filesystem>
#include <string_view>

namespace hopcast {

/// Throws InputError if `path` could not be written, so that a long run does not end in vain.
void check_writable(const std::filesystem::path& path);

/// Replaces the file in one step: a failed write leaves the earlier contents whole.
void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace hopcast
