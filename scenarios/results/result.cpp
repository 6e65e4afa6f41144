#include "scenarios/results/result.hpp"

#include <fmt/format.h>

#include "scenarios/results/packet_tables.hpp"

namespace hopcast {

namespace {

NamedCells gpu_columns(const Result& result) {
  const auto bandwidth = [&result](double NcclBandwidths::* member) {
    return result.bandwidths
               ? Cell{*result.bandwidths.*member, readable_bandwidth(*result.bandwidths.*member * 1e9)}
               : Cell{};
  };
  const std::optional<StepTimes>& step = result.step;
  const auto time = [&step](double StepTimes::* member) { return step ? time_cell(*step.*member) : Cell{}; };
  return {
      {"algbw", bandwidth(&NcclBandwidths::algorithm)},
      {"busbw", bandwidth(&NcclBandwidths::bus)},
      {"compute_us", time(&StepTimes::compute_us)},
      {"exposed_tensor_us", time(&StepTimes::tensor_us)},
      {"exposed_expert_us", time(&StepTimes::expert_us)},
      {"exposed_pipeline_us", time(&StepTimes::pipeline_us)},
      {"exposed_data_us", time(&StepTimes::data_us)},
      {"bubble_us", time(&StepTimes::bubble_us)},
      {"tokens_per_s",
       step ? Cell{step->tokens_per_second, fmt::format("{:.0f}", step->tokens_per_second)} : Cell{}},
      {"memory_bytes",
       step ? Cell{step->memory.count(), fmt::format("{:.1f} GiB", step->memory / gibibytes(1))} : Cell{}},
      {"fits_in_memory", step && step->fits ? Cell{*step->fits} : Cell{}}};
}

}  // namespace

std::string Cell::exact() const {
  return std::visit(
      []<class T>(const T& held) {
        if constexpr (std::same_as<T, std::monostate>) {
          return std::string();
        } else {
          return fmt::format("{}", held);
        }
      },
      value);
}

Cell size_cell(Bytes size) {
  std::string exact = to_string(size);
  exact.insert(exact.find_first_not_of("0123456789"), " ");
  return {size.count(), exact};
}

Cell time_cell(double microseconds) { return {microseconds, readable_time(microseconds)}; }

Cell percent_cell(double fraction) { return {fraction, fmt::format("{:.1f}%", 100 * fraction)}; }

NamedCells Result::columns() const {
  const auto share = [](std::optional<double> part) {
    return part ? Cell{*part, fmt::format("{:.2f}", *part)} : Cell{};
  };
  const std::optional<double>& bandwidth = bandwidth_megabytes_per_second;
  const auto text = [](const std::optional<std::string>& value) { return value ? Cell{*value} : Cell{}; };
  const auto of_spread = [this](double Spread::* member) {
    return spread ? time_cell(*spread.*member) : Cell{};
  };
  const auto bound = [this](double Interval::* member) {
    return uncertainty ? time_cell(time_us * (uncertainty->interval().*member)) : Cell{};
  };
  NamedCells cells{
      {"algorithm", text(algorithm)},
      {"striping", {striping}},
      {"time_us", time_cell(time_us)},
      {"time_min_us", of_spread(&Spread::min)},
      {"time_p10_us", of_spread(&Spread::p10)},
      {"time_p90_us", of_spread(&Spread::p90)},
      {"time_p99_us", of_spread(&Spread::p99)},
      {"time_max_us", of_spread(&Spread::max)},
      {"time_alone_us", time_alone_us ? time_cell(*time_alone_us) : Cell{}},
      {"communication_us", profile ? time_cell(profile->mean_communication()) : Cell{}},
      {"bandwidth_MBps", bandwidth ? Cell{*bandwidth, readable_bandwidth(*bandwidth * 1e6)} : Cell{}},
      {"overlap", share(overlap)},
      {"hidden", share(hidden)},
      {"messages", {messages}},
      {"bytes", {bytes.count(), readable_size(bytes)}},
      {"wan_bytes", wan_bytes ? Cell{wan_bytes->count(), readable_size(*wan_bytes)} : Cell{}},
      {"wan_hops", wan_hops ? Cell{*wan_hops} : Cell{}},
      {"control_messages", {control_messages}},
      {"wasted_rtrs", {wasted_rtrs}},
      {"tuning", text(tuning)},
      {"steps", text(steps)},
      {"fallback", text(fallback)},
      {"time_low_us", bound(&Interval::low)},
      {"time_high_us", bound(&Interval::high)}};
  std::ranges::move(packet_columns(packets), std::back_inserter(cells));
  std::ranges::move(gpu_columns(*this), std::back_inserter(cells));
  cells.emplace_back("communication_share",
                     communication_share ? percent_cell(*communication_share) : Cell{});
  cells.emplace_back("cost", cost ? Cell{*cost, fmt::format("{:.0f}", *cost)} : Cell{});
  return cells;
}

}  // namespace hopcast
