#include "scenarios/format/limits.hpp"
#include "scenarios/machine/settings.hpp"

namespace hopcast {
namespace {

template <class Enum>
Parameter declare_some(std::string name, std::vector<Enum>& chosen, std::span<const std::string_view> names,
                       std::string help) {
  std::vector<Choice> choices;
  std::ranges::transform(names, std::back_inserter(choices),
                         [](std::string_view each) { return Choice{std::string(each)}; });
  return list(
      std::move(name), chosen, std::move(help),
      [choices](Enum& item) { return choice("", item, choices, "One"); },
      [&chosen] {
        if (chosen.empty()) {
          throw InputError("the list is empty; null stands for all");
        }
      });
}

Parameters streaming_parameters(Streaming& streaming) {
  return {value("threshold", streaming.threshold, "The shortest vector that streams",
                {{Bytes(1), largest_message}}),
          value("latency", streaming.latency, "What each aggregating switch adds"),
          value("rate", streaming.rate,
                "At which a switch reduces each stream; by default the links set the pace"),
          value("trees", streaming.trees, "Streaming trees that a switch serves at once", {{1, 4096}}),
          choice("lock", streaming.lock,
                 {{"queue", "For one collective; other groups wait their turn"},
                  {"keep", "For good; other groups fall back to the hosts"}},
                 "How long a group holds its tree")};
}

Parameters in_network_parameters(ClusterSettings& settings, InNetwork& model) {
  return {
      value("latency", model.latency, "What each aggregating switch adds to an operation"),
      value("overhead", model.overhead, "A core's time for each collective, beside o for each operation"),
      value("rate", model.rate, "At which a switch reduces the operations of all groups; by default at once"),
      value("radix", model.radix, "The most inputs that a switch combines in one stage", {{2, 4096}}),
      value("payload", model.payload, "Of one operation", {{Bytes(8), mebibytes(1)}}),
      value("outstanding", model.outstanding, "A collective's operations in flight on each rail",
            {{1, 4096}}),
      value("longest", model.longest, "The longest vector that is cut into operations",
            {{Bytes(), mebibytes(16)}}),
      value("groups", model.groups, "How many can have a tree through one switch", {{0, most_ranks}}),
      value("multicast", model.multicast,
            "Results are multicast; otherwise each stage adds its latency again"),
      optional_section("streaming", model.streaming, "The mode for long vectors", streaming_parameters),
      declare_some("operators", model.operators, operator_names,
                   "Those that the switches have; by default all of MPI's"),
      declare_some("datatypes", model.datatypes, datatype_names,
                   "Those that they can reduce; by default all"),
      value("coverage", settings.coverage,
            "The share of the switches with nodes that can aggregate, from the first; the others above them "
            "can",
            {{0, 1}}),
      list(
          "switches", settings.aggregating_switches,
          "In place of that, all that can. By default those that a dump shows with aggregation nodes, or all",
          [](std::string& names) { return value("", names, "Names, such as leaf[0-3],spine0"); },
          [&settings] {
            if (settings.aggregating_switches.empty()) {
              throw InputError("the list is empty; null stands for all, and a coverage of 0 for none");
            }
          })};
}

}  // namespace

Parameter declare_in_network(ClusterSettings& settings, std::optional<InNetwork>& model) {
  const auto members = [&settings, &model] {
    return in_network_parameters(settings, model ? *model : model.emplace());
  };
  const auto check = [](const Given& given) {
    if (given("coverage") && given("switches")) {
      throw InputError(R"(give "coverage" or "switches", not both)");
    }
  };
  return {"in_network", "Switches that aggregate",
          Parameter::Section{members, check, [&model] { return model.has_value(); }}};
}

}  // namespace hopcast
