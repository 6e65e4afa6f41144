#include "validation/readers/nccl_facts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocols/nccl/tuning.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

std::string_view first_word(std::string_view text) { return text.substr(0, text.find_first_of(" \t")); }

/// NCCL prints a name, or in older versions its number.
template <class Enum>
std::optional<Enum> nccl_name(std::span<const std::string_view> names, std::string_view word) {
  const auto found =
      std::ranges::find_if(names, [word](std::string_view name) { return same_name(name, word); });
  const auto index = is_digits(word, 1) ? word.front() - '0' : found - names.begin();
  return index < std::ssize(names) ? std::optional(static_cast<Enum>(index)) : std::nullopt;
}

/// The number that stands before `label`.
std::optional<int> count_before(const Line& line, std::string_view label) {
  const std::size_t end = line.text.find(label);
  const std::string_view head = line.text.substr(0, end);
  const std::string_view digits = head.substr(head.find_last_not_of("0123456789") + 1);
  return end != std::string_view::npos && is_digits(digits, 3) ? std::optional(std::stoi(std::string(digits)))
                                                               : std::nullopt;
}

bool is_channel_count(std::optional<int> count) { return count >= 1 && count <= NcclSettings::most_channels; }

}  // namespace

void NcclFacts::read(const Line& line) {
  constexpr int major_two = 20'000;
  if (line.has("nccl-library=")) {
    version_ = (line.count_after("nccl-library=").value_or(0) - major_two) / 100;
  } else if (line.has("NCCL version 2.")) {
    version_ = version_in(line.after("NCCL version")).value_or(ToolVersion()).second;
  } else if (line.has(" NCCL INFO ")) {
    read_info(line);
  } else if (line.has(" Pid ") && line.has(" device ")) {
    device_ = line.after("] ");
  } else if (line.has("nThread") && line.count_after("nGpus") > 1) {
    settings_["gpus_per_thread"] = std::to_string(std::min(*line.count_after("nGpus"), 256));
  } else if (line.text.starts_with("NCCL_") || line.text.starts_with("+ NCCL_") ||
             line.text.starts_with("export NCCL_")) {
    const std::string_view assignment = line.text.substr(line.text.find("NCCL_"));
    if (const std::size_t sign = assignment.find('='); sign != std::string_view::npos) {
      std::string value(first_word(assignment.substr(sign + 1)));
      std::erase_if(value, [](char each) { return each == '\'' || each == '"'; });
      exported_[std::string(assignment.substr(0, sign))] = value;
    }
  }
}

void NcclFacts::read_info(const Line& line) {
  if (line.has(" set by environment to ")) {
    std::string_view value = first_word(line.after(" set by environment to "));
    value.remove_suffix(value.ends_with('.') ? 1 : 0);
    variables_[std::string(first_word(line.after(" NCCL INFO ")))] = value;
  } else if (line.has(" Bytes -> Algo ")) {
    read_choice(line);
  } else if (line.has(" coll channels, ")) {
    for (const auto& [key, label] : {std::pair("communicator_channels", " coll channels"),
                                     {"channels_per_peer", " p2p channels per peer"}}) {
      if (const std::optional<int> count = count_before(line, label); is_channel_count(count)) {
        settings_[key] = std::to_string(*count);
      }
    }
    if (count_before(line, " nvls channels") == 0) {
      settings_["nvls"] = "false";
    }
  }
}

void NcclFacts::read_choice(const Line& line) {
  std::string_view name = first_word(line.after(" NCCL INFO "));
  name.remove_suffix(name.ends_with(':') ? 1 : 0);
  const std::optional<Collective> operation = collective_named(name == "Broadcast" ? "bcast" : name);
  const std::optional<Bytes> size = size_in(first_word(line.after(std::string(name) + ": ")));
  const auto algorithm = nccl_name<NcclAlgorithm>(nccl_algorithm_names, first_word(line.after("-> Algo ")));
  const auto protocol = nccl_name<NcclProtocol>(nccl_protocol_names, first_word(line.after(" proto ")));
  const Line range{line.number, line.after("Hi}={")};
  const std::optional<int> first = count_before(range, "..");
  const std::optional<int> last = count_before(range, "}");
  const std::optional<int> channels = first && last ? std::optional(*last - *first + 1) : std::nullopt;
  if (operation && size && algorithm && protocol) {
    choices_[{*operation, *size}] = {*algorithm, *protocol,
                                     is_channel_count(channels) ? channels : std::nullopt};
  }
}

void NcclFacts::end_run() {
  device_.clear();
  variables_.clear();
  settings_.clear();
  choices_.clear();
}

std::string NcclFacts::gpu_type(LogTable& table) const {
  // A name comes before any that it ends with.
  constexpr auto types = std::to_array<std::pair<std::string_view, std::string_view>>({{"gb200", "gb200"},
                                                                                       {"gb300", "gb200"},
                                                                                       {"gh200", "gh200"},
                                                                                       {"b200", "b200"},
                                                                                       {"b300", "b200"},
                                                                                       {"h100", "h100"},
                                                                                       {"h200", "h100"},
                                                                                       {"h800", "h100"},
                                                                                       {"h20", "h100"},
                                                                                       {"a100", "a100"},
                                                                                       {"a800", "a100"},
                                                                                       {"mi3", "mi300x"}});
  const std::string name = lower_case(device_);
  const auto* const known = std::ranges::find_if(
      types, [&name](const auto& each) { return name.find(each.first) != std::string::npos; });
  if (known == types.end()) {
    table.note(
        fmt::format("its GPU {}, so a100 stands in unless the machine has machine.node.gpu",
                    device_.empty() ? "is not named" : quote(device_) + " is none that Hopcast knows"));
  }
  return known == types.end() ? "a100" : std::string(known->second);
}

void NcclFacts::add_variables(LogTable& table, Variables& settings) const {
  Variables all = variables_;
  all.insert(exported_.begin(), exported_.end());
  const std::optional<Collective> operation = table.experiment.collective();
  for (const auto& [name, value] : all) {
    const auto algorithm = nccl_name<NcclAlgorithm>(nccl_algorithm_names, value);
    const auto protocol = nccl_name<NcclProtocol>(nccl_protocol_names, value);
    if (name == "NCCL_ALGO" && algorithm) {
      const bool applies = operation && nccl_algorithm_named(*operation, name_of(*algorithm));
      table.experiment.algorithm = applies ? name_of(*algorithm) : "";
    } else if (name == "NCCL_PROTO" && protocol) {
      settings["protocol"] = name_of(*protocol);
    } else if (name == "NCCL_PROTO" && same_name(value, "^LL128")) {
      settings["allows_ll128"] = "false";
    } else if ((name == "NCCL_ALGO" || name == "NCCL_PROTO") && !value.empty() && choices_.empty()) {
      table.note(
          fmt::format("its {} is {}, and NCCL is taken to choose freely, since only one name is understood",
                      name, quote(value)));
    } else if (name == "NCCL_COLLNET_ENABLE" && value == "1") {
      settings["collnet"] = "true";
    } else if (name == "NCCL_NVLS_ENABLE" && value == "0") {
      settings["nvls"] = "false";
    } else if (name == "NCCL_PXN_DISABLE" && value == "1") {
      settings["pxn"] = "false";
    }
  }
}

void NcclFacts::describe(LogTable& table, Bytes size) const {
  Variables settings = settings_;
  add_variables(table, settings);
  if (version_ >= NcclSettings::oldest_version && version_ < 100) {
    settings["version"] = fmt::format("2.{}", *version_);
  } else if (version_) {
    table.note(fmt::format("its NCCL is older than 2.{0}, and is taken to choose as 2.{0} does",
                           NcclSettings::oldest_version));
    settings["version"] = fmt::format("2.{}", NcclSettings::oldest_version);
  }
  const std::optional<Collective> operation = table.experiment.collective();
  table.experiment.algorithm = choices_.empty() ? table.experiment.algorithm : "";
  if (const auto chosen = operation ? choices_.find({*operation, size}) : choices_.end();
      chosen != choices_.end() && nccl_algorithm_named(*operation, name_of(chosen->second.algorithm))) {
    table.experiment.algorithm = name_of(chosen->second.algorithm);
    settings["protocol"] = name_of(chosen->second.protocol);
    if (chosen->second.channels) {
      settings["channels"] = std::to_string(*chosen->second.channels);
    }
  }
  std::vector<std::string> words;
  std::ranges::transform(settings, std::back_inserter(words),
                         [](const auto& each) { return each.first + "=" + each.second; });
  table.experiment.keys["gpu"] = gpu_type(table);
  table.experiment.keys["nccl"] = fmt::to_string(fmt::join(words, " "));
  std::erase_if(table.experiment.keys, [](const auto& each) { return each.second.empty(); });
}

std::map<std::string, std::string> nccl_settings_in(std::string_view text) {
  std::map<std::string, std::string> settings;
  for (const std::string_view word : words_of(text)) {
    const std::vector<std::string_view> sides = split(word, '=');
    if (sides.size() != 2 || sides[0].empty() || sides[1].empty()) {
      throw InputError(
          fmt::format("expected keys of mpi.nccl such as \"protocol=ll channels=4\", not {}", quote(word)));
    }
    settings[std::string(sides[0])] = sides[1];
  }
  return settings;
}

}  // namespace hopcast
