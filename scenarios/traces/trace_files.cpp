#include "scenarios/traces/trace_files.hpp"

#include <fmt/format.h>

#include <fstream>

#include "scenarios/traces/chakra_trace.hpp"
#include "sim/process/file_guard.hpp"
#include "sim/process/heartbeat.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

namespace fs = std::filesystem;

bool is_anchor(const fs::path& path) { return lower_case(path.extension().string()) == ".otf2"; }

/// As std::getline, but with a limit on the length. `buffer` grows to hold the line.
std::optional<std::string_view> next_line(std::istream& file, std::string& buffer) {
  constexpr std::size_t longest_line = 1 << 26;
  for (std::streamsize length = 0;; buffer.resize(2 * buffer.size())) {
    length += file.getline(buffer.data() + length, std::ssize(buffer) - length).gcount();
    if (file.bad()) {
      throw InputError("the file cannot be read");
    }
    if (file.good() || file.eof()) {
      return length == 0 ? std::nullopt
                         : std::optional(std::string_view(buffer.data(), length - (file.eof() ? 0 : 1)));
    }
    if (buffer.size() >= longest_line) {
      throw InputError(fmt::format("the line is past the limit of {} B", longest_line));
    }
    file.clear();
  }
}

std::string first_line(const fs::path& path) {
  std::string first;
  for_each_line(path, [&first](std::string_view line) {
    first = line;
    return false;
  });
  return first;
}

/// A rank, and then an action.
bool is_action(std::string_view line) {
  const std::size_t end = line.find_first_not_of("0123456789");
  return end > 0 && end != std::string_view::npos && (line[end] == ' ' || line[end] == '\t');
}

/// SimGrid lists the files as from where it ran, which is usually the list's folder or one above it.
std::optional<fs::path> find_listed(const fs::path& list, const fs::path& name) {
  for (const fs::path& path :
       {list.parent_path() / name, list.parent_path() / name.parent_path().filename() / name.filename(),
        list.parent_path() / name.filename()}) {
    if (std::error_code absent; fs::is_regular_file(path, absent)) {
      return path;
    }
  }
  return std::nullopt;
}

/// Adds the files that a list names. Throws InputError at a line that names none.
void add_listed(const fs::path& list, std::vector<fs::path>& files) {
  for_each_line(list, [&](std::string_view name) {
    const std::optional<fs::path> file = find_listed(list, name);
    if (!file) {
      throw InputError(fmt::format("there is no file {}", quote(name)));
    }
    files.push_back(*file);
    return true;
  });
}

Recording read_list(const fs::path& list) {
  std::vector<fs::path> files;
  add_listed(list, files);
  return read_simgrid(files);
}

/// In the order of their names, without hidden ones.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::ranges::copy_if(fs::directory_iterator(folder), std::back_inserter(files),
                       [](const fs::directory_entry& entry) {
                         return entry.is_regular_file() && !entry.path().filename().string().starts_with('.');
                       });
  std::ranges::sort(files);
  return files;
}

Recording read_folder(const fs::path& folder) {
  const std::vector<fs::path> files = files_in(folder);
  if (const auto anchor = std::ranges::find_if(files, is_anchor); anchor != files.end()) {
    if (std::ranges::count_if(files, is_anchor) > 1) {
      throw InputError(fmt::format("{} has several OTF2 traces; name one", folder.string()));
    }
    return read_otf2(*anchor);
  }
  if (fs::is_directory(folder / "traces")) {
    throw InputError(
        fmt::format("{}: the trace is cut off: it has no traces.otf2, which is written in MPI_Finalize",
                    folder.string()));
  }
  if (std::ranges::any_of(files, [](const fs::path& file) { return file.extension() == ".evt"; })) {
    throw InputError(fmt::format("{} is a part of an OTF2 trace; name the folder above it", folder.string()));
  }
  if (files.empty()) {
    throw InputError(fmt::format("{} has no trace", folder.string()));
  }
  return read_simgrid(files);
}

}  // namespace

void for_each_line(const fs::path& path, const std::function<bool(std::string_view)>& visit) {
  constexpr std::int64_t lines_between_heartbeats = 1 << 16;
  note_input(path);
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw InputError(fmt::format("cannot read {}", path.string()));
  }
  std::string buffer(1 << 12, ' ');
  std::int64_t number = 1;
  try {
    for (; const std::optional<std::string_view> whole = next_line(file, buffer); ++number) {
      if (number % lines_between_heartbeats == 0) {
        heartbeat(fmt::format("reading line {} of a trace", number));
      }
      const std::string_view line =
          trim(whole->substr(number == 1 && whole->starts_with("\xEF\xBB\xBF") ? 3 : 0));
      if (line.find('\r') != std::string_view::npos) {
        throw InputError("lines end in a carriage return alone; save the file with LF or CRLF");
      }
      if (!line.empty() && line.front() != '#' && !visit(line)) {
        return;
      }
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}:{}: {}", path.string(), number, error.what()));
  }
}

bool is_goal(const fs::path& path) {
  if (fs::is_directory(path) || is_anchor(path)) {
    return false;
  }
  if (!fs::is_regular_file(path) || lower_case(path.extension().string()) == ".goal") {
    return true;
  }
  const std::string first = first_line(path);
  const bool is_path = first.find_first_of(" \t{") == std::string::npos &&
                       first.find('.') != std::string::npos && !first.starts_with("//");
  return !is_action(first) && !is_path && !find_listed(path, first);
}

std::vector<fs::path> parts_of_trace(const fs::path& path) {
  if (std::vector<fs::path> ranks = chakra_parts(path); !ranks.empty()) {
    return ranks;
  }
  std::vector<fs::path> parts{path};
  if (fs::is_directory(path)) {
    parts = files_in(path);
    const auto anchor = std::ranges::find_if(parts, is_anchor);
    return anchor == parts.end() ? parts : parts_of_trace(*anchor);
  }
  if (const fs::path events = fs::path(path).replace_extension(); is_anchor(path)) {
    parts = fs::is_directory(events) ? files_in(events) : std::vector<fs::path>();
    parts.insert(parts.end(), {path, fs::path(path).replace_extension(".def")});
  } else if (fs::is_regular_file(path)) {
    try {
      add_listed(path, parts);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the file is no list, or its reader will
                                   // say why not
    }
  }
  return parts;
}

Recording read_recording(const fs::path& path) {
  if (fs::is_directory(path)) {
    return read_folder(path);
  }
  if (is_anchor(path)) {
    return read_otf2(path);
  }
  return is_action(first_line(path)) ? read_simgrid({&path, 1}) : read_list(path);
}

}  // namespace hopcast
