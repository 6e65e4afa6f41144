#include "scenarios/traces/chakra_trace.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <regex>

#include "scenarios/format/json.hpp"
#include "scenarios/format/limits.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

struct RankFile {
  std::string prefix;
  std::optional<int> rank;
};

std::optional<RankFile> rank_file_named(const std::filesystem::path& path) {
  static const std::regex form(R"((.*?)(?:[._](\d{1,8}))?\.et(?:\.gz)?)", std::regex::icase);
  const std::string name = path.filename().string();
  std::smatch parts;
  if (name.size() > 255 || !std::regex_match(name, parts, form)) {
    return std::nullopt;
  }
  return RankFile{parts[1], parts[2].matched ? std::optional(std::stoi(parts[2])) : std::nullopt};
}

std::vector<std::filesystem::path> in_rank_order(const std::map<int, std::filesystem::path>& by_rank) {
  std::vector<std::filesystem::path> files;
  for (const auto& [rank, file] : by_rank) {
    if (rank != std::ssize(files) && by_rank.size() > 1) {
      throw InputError(fmt::format("there is {}, but no such file for rank {}", file.string(), files.size()));
    }
    files.push_back(file);
  }
  return files;
}

}  // namespace

std::vector<std::filesystem::path> chakra_files(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  const bool is_folder = fs::is_directory(path);
  std::optional<RankFile> given = is_folder ? std::nullopt : rank_file_named(path);
  if (!is_folder && (!given || !given->rank || !fs::exists(path))) {
    return given ? std::vector{path} : std::vector<fs::path>();
  }
  const fs::path folder = is_folder ? path : path.parent_path();
  std::map<int, fs::path> by_rank;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder)) {
    const std::optional<RankFile> own = rank_file_named(entry);
    if (!own || !own->rank || own->prefix.starts_with("._")) {
      continue;
    }
    given = given ? given : own;
    if (is_folder && own->prefix != given->prefix) {
      throw InputError(fmt::format("{} has several Chakra traces; name a file of one", path.string()));
    }
    // Of a file and its gzipped copy, the one that is like the given file counts.
    if (own->prefix == given->prefix &&
        (!by_rank.contains(*own->rank) ||
         entry.path().extension() == (is_folder ? ".et" : path.extension()))) {
      by_rank[*own->rank] = folder / entry.path().filename();
    }
  }
  return in_rank_order(by_rank);
}

std::optional<std::filesystem::path> chakra_groups_beside(const std::filesystem::path& path) {
  const std::filesystem::path first = chakra_files(path).front();
  const std::filesystem::path usual = first.parent_path() / "comm_group.json";
  return std::filesystem::is_regular_file(usual) ? std::optional(usual) : std::nullopt;
}

std::vector<std::filesystem::path> chakra_parts(const std::filesystem::path& path) {
  try {
    std::vector<std::filesystem::path> parts = chakra_files(path);
    if (const auto groups = parts.empty() ? std::nullopt : chakra_groups_beside(path)) {
      parts.push_back(*groups);
    }
    return parts;
  } catch (const InputError&) {  // the reader will say why
    return {};
  }
}

ChakraTrace read_chakra(const std::filesystem::path& path) {
  ChakraTrace trace;
  const std::vector<std::filesystem::path> files = chakra_files(path);
  trace.ranks.reserve(files.size());
  std::ranges::transform(files, std::back_inserter(trace.ranks), read_chakra_graph);
  return trace;
}

ChakraGroups read_chakra_groups(const std::filesystem::path& file) {
  const Json all = parse_json(read_text_file(file, longest_scenario_file), file.string());
  const auto is_rank = [](const Json& each) { return each.is_number_unsigned() && each < most_ranks; };
  const auto is_list = [&](const Json& each) {
    return each.is_array() && std::ranges::all_of(each, is_rank);
  };
  if (!all.is_object() || !std::ranges::all_of(all, is_list)) {
    throw InputError(
        fmt::format(R"({}: expected each group's name with a list of its ranks, such as {{"1": [0, 1]}})",
                    file.string()));
  }
  return {all.get<std::map<std::string, std::vector<int>>>()};
}

}  // namespace hopcast
