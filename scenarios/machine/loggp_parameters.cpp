#include "scenarios/machine/loggp_parameters.hpp"

#include <functional>
#include <span>

namespace hopcast {
namespace {

/// Makes a parameter print only where `wanted` holds.
Parameter shown_if(Parameter parameter, std::function<bool()> wanted) {
  auto& shape = std::get<Parameter::Value>(parameter.shape);
  shape.show = [show = shape.show, wanted = std::move(wanted)] { return wanted() ? show() : std::nullopt; };
  return parameter;
}

Parameters range_parameters(LogGP& range) {
  const auto unequal = [&range] { return range.send_overhead != range.receive_overhead; };
  Parameter both = value("o", range.send_overhead, "Overhead: a core's time to send or to receive a message");
  auto& shape = std::get<Parameter::Value>(both.shape);
  shape.parse = [&range](std::string_view text) {
    range.send_overhead = range.receive_overhead = parse_time(text);
  };
  return {
      value("up_to", range.up_to, "The largest size of this range; the last may leave it out"),
      value("L", range.latency, "Latency, from one side's overhead to the other's").required(),
      shown_if(both, std::not_fn(unequal)),
      shown_if(value("o_send", range.send_overhead, "The sender's overhead, in place of o"), unequal),
      shown_if(value("o_receive", range.receive_overhead, "The receiver's overhead, in place of o"), unequal),
      shown_if(value("o_tail", range.send_tail,
                     "A message leaves so long before the end of the sender's overhead, or at its start"),
               [&range] { return range.send_tail > Time(); }),
      value("g", range.gap, "Gap: a NIC's time for a message, beside its bytes").required(),
      value("G", range.gap_per_byte, "Gap for each byte; required unless machine.link.rate sets the pace"),
      value("O", range.overhead_per_byte, "Overhead for each byte that a core copies, on each side"),
      shown_if(value("latency_per_byte", range.latency_per_byte,
                     "Adds to L and occupies nothing, as where a message is stored and forwarded"),
               [&range] { return !range.latency_per_byte.unlimited(); }),
      shown_if(value("rendezvous", range.rendezvous,
                     "The range is for the data of a rendezvous alone; such ranges come last, and rise anew"),
               [&range] { return range.rendezvous; }),
  };
}

void check_ranges(const std::vector<LogGP>& ranges) {
  const auto first = std::ranges::find_if(ranges, &LogGP::rendezvous);
  check_rising(std::span(ranges.begin(), first));
  if (first == ranges.end()) {
    return;
  }
  if (first == ranges.begin() || !std::all_of(first, ranges.end(), std::mem_fn(&LogGP::rendezvous))) {
    throw InputError("the ranges for a rendezvous must follow those for other messages");
  }
  if (std::prev(first)->up_to || ranges.back().up_to) {
    throw InputError(
        R"(the eager limit may be anywhere, so the last range of each protocol takes no "up_to")");
  }
  in_context("the ranges for a rendezvous", [&] { check_rising(std::span(first, ranges.end())); });
}

void check_overheads(const Given& given) {
  if (!given("o") && !(given("o_send") && given("o_receive"))) {
    throw InputError(R"(missing key "o", or both "o_send" and "o_receive")");
  }
}

}  // namespace

Parameter declare_loggp(std::string name, LogGPTable& table, std::string help) {
  const auto declare_range = [](LogGP& range) {
    return section(
        "", "LogGP's values for a range of sizes", [&range] { return range_parameters(range); },
        check_overheads);
  };
  return list(std::move(name), table.ranges, std::move(help), declare_range,
              [&table] { check_ranges(table.ranges); });
}

}  // namespace hopcast
