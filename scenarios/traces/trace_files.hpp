#pragma once

#include <filesystem>
#include <functional>

#include "scenarios/traces/recording.hpp"

namespace hopcast {

// Each throws InputError, with the file and the place.

/// Otherwise it is OTF2, or a time-independent trace of SimGrid.
bool is_goal(const std::filesystem::path& path);
Recording read_recording(const std::filesystem::path& path);

/// By its anchor file.
Recording read_otf2(const std::filesystem::path& anchor);
/// Each file may have any ranks' lines.
Recording read_simgrid(std::span<const std::filesystem::path> files);

/// Calls `visit` with each line that is not empty or a comment, trimmed, until it returns false.
void for_each_line(const std::filesystem::path& path, const std::function<bool(std::string_view)>& visit);

}  // namespace hopcast
