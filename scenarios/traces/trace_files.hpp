#pragma once

#include <filesystem>
#include <functional>

#include "scenarios/traces/recording.hpp"

namespace hopcast {

// These functions throw InputError, naming the file and the place in it.

/// Whether the trace is in GOAL, and not OTF2 or a time-independent trace of SimGrid.
bool is_goal(const std::filesystem::path& path);
Recording read_recording(const std::filesystem::path& path);
/// The files of which a trace consists, without reading its events. Any other file is its own only part.
std::vector<std::filesystem::path> parts_of_trace(const std::filesystem::path& path);

/// Reads an OTF2 archive, given its anchor file.
Recording read_otf2(const std::filesystem::path& anchor);
/// Reads SimGrid's time-independent traces. Each file may hold the lines of any ranks.
Recording read_simgrid(std::span<const std::filesystem::path> files);

/// Calls `visit` with each line that is not empty or a comment, trimmed, until it returns false.
void for_each_line(const std::filesystem::path& path, const std::function<bool(std::string_view)>& visit);

}  // namespace hopcast
