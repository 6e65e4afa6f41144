#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace hopcast {

/// Guards files that a command names and may not read, with the parts of those that are traces.
void note_inputs(const std::vector<std::string>& inputs);

/// Throws InputError if an output could not be written, so that a long run does not end in vain, or if it
/// would overwrite an input or another output. Empty names are passed over. Under a FileGuard, the
/// inputs are also all that has been read, or will be.
void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

/// Replaces the file in one step: a failed write leaves the earlier contents whole.
void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace hopcast
