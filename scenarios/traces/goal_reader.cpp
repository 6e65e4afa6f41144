#include "scenarios/traces/goal_reader.hpp"

#include <optional>

#include "scenarios/format/limits.hpp"
#include "scenarios/traces/goal_block.hpp"
#include "scenarios/traces/goal_collectives.hpp"
#include "sim/process/heartbeat.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

std::int64_t parse_bytes(std::string_view token) { return parse_size(token).count(); }

/// Nanoseconds, unless a unit is given.
std::int64_t parse_duration(std::string_view token) {
  return parse_time(std::string(token) + (token.back() <= '9' ? "ns" : "")).count();
}

/// How one kind of number is written.
struct Spelling {
  std::int64_t (*parse)(std::string_view) = parse_count;
  // Tools write plain digits, which need no parser: so many of this unit, perhaps with this letter.
  std::int64_t unit = 1;
  char suffix = '\0';

  [[gnu::always_inline]] std::optional<std::int64_t> plain(std::string_view token) const {
    constexpr std::size_t most_digits = 15;
    token.remove_suffix(suffix != '\0' && token.ends_with(suffix) ? 1 : 0);
    if (token.empty() || token.size() > most_digits) {
      return std::nullopt;
    }
    std::int64_t number = 0;
    for (const char digit : token) {
      if (digit < '0' || digit > '9') {
        return std::nullopt;
      }
      number = 10 * number + (digit - '0');
    }
    return number * unit;
  }
};
constexpr Spelling in_bytes{parse_bytes, 1, 'b'};
constexpr Spelling in_nanoseconds{parse_duration, nanoseconds(1).count()};

class GoalReader {
 public:
  GoalReader(std::string_view text, std::string_view name) : lexer_(text, name), block_(lexer_) {}

  Schedule read() {
    lexer_.skip_line_ends();
    lexer_.expect("num_ranks");
    const std::size_t header = lexer_.offset();
    const std::int64_t ranks = number("the rank count", most_ranks);
    if (ranks == 0) {
      lexer_.refuse(header, "a schedule needs at least one rank");
    }
    schedule_.ranks.resize(ranks);
    described_.resize(ranks);
    mention_.resize(ranks);
    for (lexer_.skip_line_ends(); !lexer_.peek().empty(); lexer_.skip_line_ends()) {
      read_rank();
    }
    check_missing_ranks();
    if (has_any_tag_) {
      mark_collective_steps(schedule_);
    }
    if (receive_names_nic_) {
      schedule_.notes.emplace_back(
          "the nic of a recv has no effect: a message arrives on the rail of its send");
    }
    return std::move(schedule_);
  }

 private:
  [[gnu::always_inline]] std::int64_t number(std::string_view what, std::int64_t highest,
                                             const Spelling& spelling = {}) {
    const std::optional<std::int64_t> plain = spelling.plain(lexer_.peek());
    const std::int64_t value = plain && *plain <= highest ? *plain : parsed(what, highest, spelling);
    lexer_.take();
    return value;
  }

  std::int64_t parsed(std::string_view what, std::int64_t highest, Spelling spelling) const {
    if (!lexer_.at_word()) {
      lexer_.refuse_token(what);
    }
    std::int64_t value = 0;
    try {
      value = spelling.plain(lexer_.peek()) ? *spelling.plain(lexer_.peek()) : spelling.parse(lexer_.peek());
    } catch (const InputError& error) {
      lexer_.refuse(lexer_.offset(), fmt::format("{}: {}", what, error.what()));
    }
    if (value > highest) {
      lexer_.refuse(lexer_.offset(), fmt::format("{} is {}, but can be at most {}", what, value, highest));
    }
    return value;
  }

  void tell_progress() {
    constexpr std::size_t heartbeat_interval = 1 << 22;
    if (lexer_.offset() - told_at_ > heartbeat_interval) [[unlikely]] {
      told_at_ = lexer_.offset();
      heartbeat(fmt::format("{}% of the trace read", 100 * told_at_ / lexer_.size()));
    }
  }

  int rank_number() { return static_cast<int>(number("the rank", std::ssize(schedule_.ranks) - 1)); }

  void read_rank() {
    lexer_.expect("rank");
    const std::size_t offset = lexer_.offset();
    const int rank = rank_number();
    if (described_[rank]) {
      lexer_.refuse(offset, fmt::format("rank {} has a block already", rank));
    }
    described_[rank] = true;
    lexer_.skip_line_ends();
    lexer_.expect("{");
    for (lexer_.skip_line_ends(); !lexer_.accept("}"); lexer_.skip_line_ends()) {
      read_statement();
      if (!lexer_.at('\n') && !lexer_.at('}')) {
        lexer_.refuse_token("the end of the line");
      }
      tell_progress();
    }
    schedule_.ranks[rank] = block_.link(*schedule_.memory);
  }

  void read_statement() {
    const std::size_t offset = lexer_.offset();
    const std::string_view first = word("an operation or \"}\"");
    if (lexer_.accept(":")) {
      read_step(word("an operation"), offset, block_.add_step(first, offset));
    } else if (lexer_.accept("requires")) {
      block_.add_dependency(first, word("a label"), false, offset);
    } else if (lexer_.accept("irequires")) {
      block_.add_dependency(first, word("a label"), true, offset);
    } else {
      read_step(first, offset, block_.add_step({}, offset));
    }
  }

  [[gnu::always_inline]] std::string_view word(std::string_view what) {
    if (!lexer_.at_word()) {
      lexer_.refuse_token(what);
    }
    return lexer_.take();
  }

  void read_step(std::string_view operation, std::size_t offset, Schedule::Step& step) {
    if (GoalLexer::is(operation, "calc")) {
      step.amount = number("the duration", Time::max().count(), in_nanoseconds);
    } else if (GoalLexer::is(operation, "send") || GoalLexer::is(operation, "recv")) {
      step.kind = GoalLexer::is(operation, "send") ? Schedule::Kind::send : Schedule::Kind::receive;
      step.amount = number("the size", largest_message.count(), in_bytes);
      lexer_.accept("b");
      step.kind == Schedule::Kind::send ? lexer_.expect("to") : lexer_.expect("from");
      step.peer = accept_wildcard(step) ? any_source : rank_number();
      if (step.peer != any_source) {
        mention_[step.peer] = offset;
      }
    } else if (GoalLexer::is(operation, "rank")) {
      lexer_.refuse(offset, "the block before this one is not closed by \"}\"");
    } else {
      lexer_.refuse(
          offset, fmt::format("the operation {} is not supported; a statement is send, recv or calc, with or "
                              "without \"LABEL:\", or LABEL requires or irequires LABEL",
                              quote(operation)));
    }
    read_options(step);
  }

  bool accept_wildcard(const Schedule::Step& step) {
    if (step.kind == Schedule::Kind::send && GoalLexer::is(lexer_.peek(), "-1")) {
      lexer_.refuse(lexer_.offset(), "only a recv can have the wildcard -1");
    }
    return lexer_.accept("-1");
  }

  /// Reads the options tag, cpu and nic, each at most once and in any order.
  void read_options(Schedule::Step& step) {
    bool may_tag = step.kind != Schedule::Kind::compute;
    bool may_nic = may_tag;
    bool may_cpu = true;
    while (lexer_.at_word()) {
      if (may_tag && lexer_.accept("tag")) {
        may_tag = false;
        step.tag = accept_wildcard(step) ? any_tag : static_cast<Tag>(number("the tag", any_tag - 1));
        has_any_tag_ = has_any_tag_ || step.tag == any_tag;
      } else if (may_cpu && lexer_.accept("cpu")) {
        may_cpu = false;
        step.core = static_cast<std::uint8_t>(number("the cpu", most_cores_per_rank - 1));
        schedule_.cores = std::max(schedule_.cores, step.core + 1);
      } else if (may_nic && lexer_.accept("nic")) {
        may_nic = false;
        step.rail = static_cast<std::uint8_t>(number("the nic", most_rails - 1));
        schedule_.rails = std::max(schedule_.rails, step.kind == Schedule::Kind::send ? step.rail + 1 : 0);
        receive_names_nic_ = receive_names_nic_ || (step.kind == Schedule::Kind::receive && step.rail > 0);
      } else {
        return;
      }
    }
  }

  void check_missing_ranks() {
    for (std::size_t rank = 0; rank < described_.size(); ++rank) {
      if (!described_[rank] && mention_[rank] > 0) {
        lexer_.refuse(mention_[rank], fmt::format("rank {} has no block; is the file cut off?", rank));
      }
    }
    const auto missing = std::count(described_.begin(), described_.end(), false);
    if (missing == std::ssize(described_)) {
      lexer_.refuse_token("\"rank\"");
    }
    if (missing > 0) {
      schedule_.notes.push_back(
          fmt::format("the trace has no block for {}, which stay idle", counted(missing, "rank")));
    }
  }

  GoalLexer lexer_;
  GoalBlock block_;
  Schedule schedule_;
  std::vector<bool> described_;
  std::vector<std::size_t> mention_;  // where each rank is last named as a peer
  std::size_t told_at_ = 0;
  bool has_any_tag_ = false;
  bool receive_names_nic_ = false;
};

}  // namespace

Schedule read_goal(std::string_view text, std::string_view name) { return GoalReader(text, name).read(); }

Schedule read_goal_file(const std::filesystem::path& path) {
  std::string text = read_text_file(path, longest_trace_file);
  if (text.find('\n') == std::string::npos) {
    std::ranges::replace(text, '\r', '\n');
  }
  return read_goal(text, path.string());
}

}  // namespace hopcast
