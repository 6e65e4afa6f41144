// NetPIPE writes no header. Before version 5 a row has bytes, 2^20 bit/s and seconds; from then on bytes,
// three rates in Gb/s, and microseconds. The time is half a round trip.

#include <cmath>

#include "validation/readers/log.hpp"

namespace hopcast {
namespace {

/// A row's time in microseconds, if the row's rate agrees with it.
std::optional<double> time_of(const std::vector<std::string_view>& fields) {
  if (fields.size() != 3 && fields.size() != 5) {
    return std::nullopt;
  }
  const std::optional<Bytes> size = size_in(fields[0]);
  const std::optional<double> rate = number_in(fields[1]);
  const std::optional<double> time = number_in(fields.back());
  if (!size || !rate || !(time > 0)) {
    return std::nullopt;
  }
  const bool old = fields.size() == 3;
  const double bits = 8 * static_cast<double>(size->count());
  const double expected = old ? bits / *time / (1 << 20) : bits / *time / 1e3;
  constexpr double last_digit = 1e-3;
  return std::abs(*rate - expected) <= 0.1 * expected + last_digit ? std::optional(*time * (old ? 1e6 : 1))
                                                                   : std::nullopt;
}

}  // namespace

LogTables read_netpipe(std::span<const Line> lines) {
  LogTables tables{{.title = "NetPIPE",
                    .experiment = {.benchmark = "ping-pong", .method = Method::loop},
                    .is_pair = true}};
  LogTable& table = tables.front();
  for (const Line& line : lines) {
    const std::vector<std::string_view> fields = line.fields();
    if (const std::optional<Bytes> size = size_in(fields.front())) {
      table.add(line, *size, Statistic::max, time_of(fields));
    }
  }
  if (table.rows.size() <= table.unread.size()) {
    return {};
  }
  table.line = table.rows.front().line;
  return tables;
}

}  // namespace hopcast
