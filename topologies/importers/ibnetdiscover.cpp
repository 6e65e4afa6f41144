// The formats are those of ibnetdiscover(8) in rdma-core.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <utility>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"
#include "topologies/importers/importers.hpp"
#include "topologies/importers/subnet.hpp"
#include "topologies/importers/transcript.hpp"

namespace hopcast {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// A lane's data rate in Gb/s, after its line code.
constexpr auto lane_rates = std::to_array<std::pair<std::string_view, double>>({{"sdr", 2},
                                                                                {"ddr", 4},
                                                                                {"qdr", 8},
                                                                                {"fdr10", 10},
                                                                                {"fdr", 14.0625 * 64 / 66},
                                                                                {"edr", 25},
                                                                                {"hdr", 50},
                                                                                {"ndr", 100},
                                                                                {"xdr", 200}});

/// The rate that a word such as "4xQDR" stands for. The tool prints question marks for one that it cannot
/// name.
std::optional<Rate> link_rate(std::string_view word) {
  if (word.find("??") != nowhere) {
    return std::nullopt;
  }
  const std::string lower = lower_case(word);
  const std::size_t x = lower.find('x');
  const auto* lane = std::ranges::find(lane_rates, std::string_view(lower).substr(x + 1),
                                       &decltype(lane_rates)::value_type::first);
  constexpr std::array<std::string_view, 5> widths{"1", "2", "4", "8", "12"};
  if (lane == lane_rates.end() || std::ranges::count(widths, lower.substr(0, x)) == 0) {
    throw InputError(fmt::format("{} is not a link's width and speed, such as 4xEDR", quote(word)));
  }
  return Rate::from_bytes_per_second(std::stoi(lower) * lane->second * 1e9 / 8);
}

/// Whether some word ends in a speed, as "4xQDR" does.
bool names_speed(std::string_view line) {
  return std::ranges::any_of(words_of(line), [](std::string_view word) {
    return std::ranges::any_of(
        lane_rates, [lower = lower_case(word)](const auto& lane) { return lower.ends_with(lane.first); });
  });
}

/// Takes a line apart from the left.
class Cursor {
 public:
  explicit Cursor(std::string_view line) : rest_(trim(line)) {}

  std::string_view rest() const { return rest_; }
  std::string_view word() { return take(std::min(rest_.find_first_of(" \t="), rest_.size())); }
  bool at(char open) const { return rest_.starts_with(open); }

  std::string_view enclosed(char open, char close, std::string_view what) {
    const std::size_t end = at(open) ? rest_.find(close, 1) : nowhere;
    if (end == nowhere) {
      throw InputError(
          fmt::format("expected {}, found {}", what, rest_.empty() ? "the end of the line" : quote(rest_)));
    }
    return take(end + 1).substr(1, end - 1);
  }

  /// A description in single quotes, which may itself hold an apostrophe.
  std::string_view description() {
    const std::size_t end = std::min(rest_.find("' - '", 1), rest_.rfind('\''));
    if (!at('\'') || end == 0) {
      throw InputError(fmt::format("expected a description in quotes, found {}", quote(rest_)));
    }
    return trim(take(end + 1).substr(1, end - 1));
  }

  /// "[1]", and the GUID and external number that may follow it.
  int port() {
    const int number = port_number(enclosed('[', ']', "a port such as [1]"));
    while (at('(') || at('[')) {
      at('(') ? enclosed('(', ')', "a GUID") : enclosed('[', ']', "an external port");
    }
    return number;
  }

  static int port_number(std::string_view text) {
    const std::int64_t number = in_context("the port", [&] { return parse_count(text); });
    if (number > 1024) {
      throw InputError(fmt::format("{} is too large for a port", number));
    }
    return static_cast<int>(number);
  }

  /// The comment's text in quotes, and what follows that.
  std::pair<std::string, std::string_view> comment() const {
    if (!rest_.empty() && !at('#')) {
      throw InputError(fmt::format("expected a comment or the end of the line, found {}", quote(rest_)));
    }
    const std::size_t open = rest_.find('"');
    const std::size_t close = rest_.rfind('"');
    if (open == close && open != nowhere) {
      throw InputError("a quotation is not closed; is the file cut off?");
    }
    return {open == nowhere ? "" : std::string(trim(rest_.substr(open + 1, close - open - 1))),
            rest_.substr(close + 1)};
  }

 private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_ = trim(rest_.substr(length));
    return taken;
  }

  std::string_view rest_;
};

class DumpReader {
 public:
  Inventory read(std::string_view text) {
    for (const std::string_view line : pieces_of(text, '\n')) {
      in_context(fmt::format("line {}", ++line_), [&] { read_line(Cursor(line)); });
    }
    for (const auto& [id, device] : peers_alone_) {
      subnet_.add_device(id, device);
    }
    add_ports_as_devices();
    Inventory inventory = subnet_.inventory();
    foreign_.add_note(inventory.notes);
    if (unknown_rates_ > 0) {
      inventory.notes.push_back(fmt::format(
          "the dump shows no width or speed for {}; a cable with none at either end has the machine's rate",
          counted(unknown_rates_, "port")));
    }
    if (warnings_ > 0) {
      inventory.notes.push_back(fmt::format("the dump holds {} from ibnetdiscover, so it may lack devices",
                                            counted(warnings_, "warning")));
    }
    return inventory;
  }

 private:
  /// A device of the one-line form, where an adapter's GUID is that of its port.
  struct End {
    Subnet::Port port;
    Subnet::Device device;
  };

  /// A prompt, a kernel's message and a shell's job number start with a bracket too.
  static bool starts_port(std::string_view line) {
    const std::size_t close = line.find(']');
    if (!line.starts_with('[') || close == nowhere) {
      return line.starts_with('[');
    }
    const std::string_view inside = line.substr(1, close - 1);
    const std::string_view after = trim(line.substr(close + 1));
    return (inside.size() <= 4 && (after.empty() || after.find_first_of("\"([") == 0)) ||
           (is_digits(inside, 3) && after.find('"') != nowhere && after.find('[') < after.find('"'));
  }

  void read_line(Cursor cursor) {
    const std::string_view whole = cursor.rest();
    if (whole.empty() || cursor.at('#')) {
      return;
    }
    if (std::exchange(lacks_rate_, false) && !starts_port(whole) &&
        format_of_record(whole) == TopologyFormat::unknown && names_speed(whole)) {
      throw InputError(
          "this is the end of the port's line above, which a terminal or a mail program has wrapped");
    }
    if (starts_port(whole)) {
      read_port(cursor);
      return;
    }
    const std::string word = lower_case(cursor.word());
    const auto is = [&word](std::initializer_list<std::string_view> words) {
      return std::ranges::count(words, word) > 0;
    };
    const bool has_number = is_digits(Cursor(cursor).word());
    if (is({"sw", "ca", "rt"}) && has_number && whole.find('\'') < whole.find('"')) {
      read_port_line(Cursor(whole));
    } else if (is({"switch", "ca", "hca", "rt"}) && has_number) {
      read_device(word, cursor);
    } else if (word == "sysimgguid") {
      system_ = cursor.rest().substr(0, cursor.rest().find_first_of(" \t#"));
    } else if (is({"ibwarn:", "iberror:", "ibpanic:"}) || word.find(".c:") != nowhere) {
      ++warnings_;
    } else if (!is({"vendid", "devid", "switchguid", "caguid", "rtguid", "chassis", "non-chassis",
                    "hostname:"})) {
      foreign_.add(line_, whole);
    }
  }

  void read_device(std::string_view kind, Cursor& cursor) {
    ports_ = Cursor::port_number(cursor.word());
    device_ = cursor.enclosed('"', '"', "the device's id in quotes");
    if (!subnet_.add_device(
            device_, {kind == "switch", cursor.comment().first, std::exchange(system_, {}), kind == "rt"})) {
      throw InputError(fmt::format("{} has a record already", quote(device_)));
    }
  }

  void read_port(Cursor& cursor) {
    const int port = cursor.port();
    if (device_.empty() || port > ports_) {
      throw InputError(device_.empty() ? "a port comes before any Switch or Ca line"
                                       : fmt::format("port {} is past the {} of {}", port,
                                                     counted(ports_, "port"), quote(device_)));
    }
    const std::string peer(cursor.enclosed('"', '"', "the peer's id in quotes"));
    const int peer_port = cursor.port();
    const auto [description, details] = cursor.comment();
    if (const bool is_router = peer.starts_with("R-");
        is_router || Subnet::is_aggregation_node(description)) {
      peers_alone_.emplace(peer, Subnet::Device{false, description, "", is_router});
    }
    std::optional<Rate> rate;
    for (Cursor words(details); !words.rest().empty() && !rate && !words.at('=');) {
      const std::string_view word = words.word();
      if (const std::size_t x = word.find_first_of("xX");
          word.starts_with("??") ||
          (x > 0 && x < 3 && !word.starts_with("0x") && x == word.find_first_not_of("0123456789"))) {
        rate = read_rate(word);
      }
    }
    lacks_rate_ = !rate;
    subnet_.add_cable({device_, port}, {peer, peer_port}, rate, line_);
  }

  std::optional<Rate> read_rate(std::string_view word) {
    const std::optional<Rate> rate = link_rate(word);
    unknown_rates_ += rate ? 0 : 1;
    return rate;
  }

  /// SW 1719 10 0x7cfe 4x EDR - CA 134 1 0x4bde ( 'leaf' - 'host HCA-1' )
  void read_port_line(Cursor cursor) {
    const auto read_end = [&cursor] {
      const std::string kind = lower_case(cursor.word());
      if (kind != "sw" && kind != "ca" && kind != "rt") {
        throw InputError(fmt::format("expected SW, CA or RT, found {}", quote(kind)));
      }
      cursor.word();  // the LID
      const int number = Cursor::port_number(cursor.word());
      return End{{std::string(cursor.word()), number}, {kind == "sw", "", "", kind == "rt"}};
    };
    End near = read_end();
    std::string speed(cursor.word());
    speed += cursor.word();
    if (cursor.at('\'')) {
      return;  // nothing is plugged in
    }
    cursor.word();
    End far = read_end();
    cursor.word();  // the bracket
    near.device.description = cursor.description();
    cursor.word();  // the dash
    far.device.description = cursor.description();
    subnet_.add_cable(near.port, far.port, read_rate(speed), line_);
    ends_.emplace(near.port.device, near);
    ends_.emplace(far.port.device, far);
  }

  /// The one-line form does not say which ports are of one card. A description stands for one card, unless
  /// two ports with the same number have it. Then the GUIDs decide, which a card numbers as it does its
  /// ports.
  void add_ports_as_devices() {
    std::map<std::pair<std::string_view, int>, int> uses;
    std::set<std::string_view> repeated;
    for (const auto& [guid, end] : ends_) {
      if (++uses[{end.device.description, end.port.number}] > 1) {
        repeated.insert(end.device.description);
      }
    }
    for (const auto& [guid, end] : ends_) {
      Subnet::Device device = end.device;
      std::uint64_t number = 0;
      const std::string_view hex = std::string_view(guid).substr(guid.starts_with("0x") ? 2 : 0);
      const bool is_number =
          std::from_chars(hex.data(), hex.data() + hex.size(), number, 16).ec == std::errc();
      if (!repeated.contains(device.description) && !Subnet::host_name(device.description).empty()) {
        device.system = device.description;
      } else if (is_number) {
        device.system = std::to_string(number - end.port.number);
      }
      subnet_.add_device(guid, std::move(device));
    }
  }

  Subnet subnet_;
  /// Routers and aggregation nodes as their switches see them, since some dumps have no record for them.
  std::map<std::string, Subnet::Device> peers_alone_;
  std::map<std::string, End> ends_;
  ForeignLines foreign_;
  int unknown_rates_ = 0;
  int line_ = 0;
  int warnings_ = 0;
  std::string system_;
  std::string device_;
  int ports_ = 0;
  /// The last line was a port's, and gave no rate.
  bool lacks_rate_ = false;
};

}  // namespace

Inventory read_ibnetdiscover(std::string_view text) { return DumpReader().read(text); }

}  // namespace hopcast
