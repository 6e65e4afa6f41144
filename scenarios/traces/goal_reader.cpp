#include "scenarios/traces/goal_reader.hpp"

#include <charconv>
#include <optional>
#include <utility>

#include "scenarios/limits.hpp"
#include "scenarios/traces/goal_block.hpp"
#include "scenarios/traces/goal_collectives.hpp"
#include "sim/units.hpp"

namespace hopcast {
namespace {

using Kind = Schedule::Kind;

/// The fast path for the numbers that tools write.
std::optional<std::int64_t> plain_digits(std::string_view token) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(token.begin(), token.end(), number);
  return error == std::errc() && end == token.end() && number >= 0 ? std::optional(number) : std::nullopt;
}

std::int64_t parse_whole(std::string_view token) {
  const auto plain = plain_digits(token);
  return plain ? *plain : parse_count(token);
}

std::int64_t parse_bytes(std::string_view token) {
  const auto plain = plain_digits(token.substr(0, token.size() - (token.ends_with('b') ? 1 : 0)));
  return plain ? *plain : parse_size(token).count();
}

/// Nanoseconds, unless a unit is given.
std::int64_t parse_duration(std::string_view token) {
  if (const auto plain = plain_digits(token)) {
    return nanoseconds(*plain).count();
  }
  return parse_time(std::string(token) + (token.back() <= '9' ? "ns" : "")).count();
}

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
    mark_collective_steps(schedule_);
    if (receive_names_nic_) {
      schedule_.notes.emplace_back(
          "the nic of a recv has no effect: a message arrives on the rail of its send");
    }
    return std::move(schedule_);
  }

 private:
  std::int64_t number(std::string_view what, std::int64_t highest,
                      std::int64_t (*parse)(std::string_view) = parse_whole) {
    if (!lexer_.at_word()) {
      lexer_.refuse_token(what);
    }
    std::int64_t parsed = 0;
    try {
      parsed = parse(lexer_.peek());
    } catch (const InputError& error) {
      lexer_.refuse(lexer_.offset(), fmt::format("{}: {}", what, error.what()));
    }
    if (parsed > highest) {
      lexer_.refuse(lexer_.offset(), fmt::format("{} is {}, but can be at most {}", what, parsed, highest));
    }
    lexer_.take();
    return parsed;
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
      if (lexer_.peek() != "\n" && lexer_.peek() != "}") {
        lexer_.refuse_token("the end of the line");
      }
    }
    schedule_.ranks[rank] = block_.link();
  }

  void read_statement() {
    const std::size_t offset = lexer_.offset();
    const std::string_view first = word("an operation or \"}\"");
    if (lexer_.accept(":")) {
      block_.add_step(first, read_step(word("an operation"), offset), offset);
    } else if (lexer_.accept("requires")) {
      block_.add_dependency(first, word("a label"), false, offset);
    } else if (lexer_.accept("irequires")) {
      block_.add_dependency(first, word("a label"), true, offset);
    } else {
      block_.add_step({}, read_step(first, offset), offset);
    }
  }

  std::string_view word(std::string_view what) {
    if (!lexer_.at_word()) {
      lexer_.refuse_token(what);
    }
    return lexer_.take();
  }

  Schedule::Step read_step(std::string_view operation, std::size_t offset) {
    Schedule::Step step;
    if (GoalLexer::is(operation, "calc")) {
      step.amount = number("the duration", Time::max().count(), parse_duration);
    } else if (GoalLexer::is(operation, "send") || GoalLexer::is(operation, "recv")) {
      step.kind = GoalLexer::is(operation, "send") ? Kind::send : Kind::receive;
      step.amount = number("the size", largest_message.count(), parse_bytes);
      lexer_.accept("b");
      lexer_.expect(step.kind == Kind::send ? "to" : "from");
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
    return step;
  }

  bool accept_wildcard(const Schedule::Step& step) {
    if (step.kind == Kind::send && lexer_.peek() == "-1") {
      lexer_.refuse(lexer_.offset(), "only a recv can have the wildcard -1");
    }
    return lexer_.accept("-1");
  }

  /// Each at most once, in any order.
  void read_options(Schedule::Step& step) {
    bool may_tag = step.kind != Kind::compute;
    bool may_nic = may_tag;
    bool may_cpu = true;
    const auto option = [this](bool& allowed, std::string_view name) {
      return allowed && lexer_.accept(name) && std::exchange(allowed, false);
    };
    while (lexer_.at_word()) {
      if (option(may_tag, "tag")) {
        step.tag = accept_wildcard(step) ? any_tag : static_cast<Tag>(number("the tag", any_tag - 1));
      } else if (option(may_cpu, "cpu")) {
        step.core = static_cast<std::uint8_t>(number("the cpu", most_cores_per_rank - 1));
        schedule_.cores = std::max(schedule_.cores, step.core + 1);
      } else if (option(may_nic, "nic")) {
        step.rail = static_cast<std::uint8_t>(number("the nic", most_rails - 1));
        schedule_.rails = std::max(schedule_.rails, step.kind == Kind::send ? step.rail + 1 : 0);
        receive_names_nic_ = receive_names_nic_ || (step.kind == Kind::receive && step.rail > 0);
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
  bool receive_names_nic_ = false;
};

}  // namespace

Schedule read_goal(std::string_view text, std::string_view name) { return GoalReader(text, name).read(); }

Schedule read_goal_file(const std::filesystem::path& path) {
  return read_goal(read_text_file(path, longest_trace_file), path.string());
}

}  // namespace hopcast
