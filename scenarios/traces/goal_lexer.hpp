#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "sim/error.hpp"
#include "sim/text.hpp"

namespace hopcast {

/// Splits GOAL text into words, braces, colons and line ends, and drops comments.
class GoalLexer {
 public:
  GoalLexer(std::string_view text, std::string_view name) : text_(text), name_(name) { advance(); }

  /// The next token: empty at the end of the text, and "\n" at the end of a statement.
  std::string_view peek() const { return token_; }
  std::string_view take() {
    const std::string_view taken = token_;
    advance();
    return taken;
  }
  /// Takes the next token if it is `keyword`, in any letter case.
  bool accept(std::string_view keyword) {
    const bool found = is(token_, keyword);
    if (found) {
      advance();
    }
    return found;
  }
  void expect(std::string_view keyword) {
    if (!accept(keyword)) {
      refuse_token(quote(keyword));
    }
  }
  void skip_line_ends() {
    while (accept("\n")) {
    }
  }
  bool at_word() const { return !token_.empty() && !ends_word(token_.front()); }

  static bool is(std::string_view token, std::string_view keyword) {
    return std::ranges::equal(token, keyword,
                              [](char a, char b) { return a == b || (b >= 'a' && a == b - 'a' + 'A'); });
  }

  /// Where the next token is.
  std::size_t offset() const { return start_; }

  [[noreturn]] void refuse(std::size_t offset, std::string_view reason) const {
    throw InputError(
        fmt::format("{}: line {}: {}", name_, 1 + std::ranges::count(text_.substr(0, offset), '\n'), reason));
  }
  [[noreturn]] void refuse_token(std::string_view expected) const {
    const std::string found = token_ == "\n" ? "the end of the line" : quote(token_);
    refuse(start_, fmt::format("expected {}, found {}", expected,
                               token_.empty() ? "the end of the file; is it cut off?" : found));
  }

 private:
  static bool ends_word(char c) {
    static constexpr auto table = [] {
      std::array<bool, 256> ends{};
      for (const char end : std::string_view(" \t\r\n{}:;/#")) {
        ends.at(end) = true;
      }
      return ends;
    }();
    return table[static_cast<unsigned char>(c)];
  }

  void skip_blanks_and_comments() {
    while (end_ < text_.size()) {
      const std::string_view rest = text_.substr(end_);
      if (rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r') {
        ++end_;
      } else if (rest[0] == '#' || rest.starts_with("//")) {
        end_ += std::min(rest.find('\n'), rest.size());
      } else if (rest.starts_with("/*")) {
        const std::size_t close = rest.find("*/", 2);
        if (close == std::string_view::npos) {
          refuse(end_, "this comment is never closed");
        }
        end_ += close + 2;
      } else {
        return;
      }
    }
  }

  void advance() {
    skip_blanks_and_comments();
    start_ = end_;
    while (end_ < text_.size() && !ends_word(text_[end_])) {
      ++end_;
    }
    end_ += end_ == start_ && end_ < text_.size() ? 1 : 0;
    token_ = text_.substr(start_, end_ - start_);
    token_ = token_ == ";" ? "\n" : token_;
  }

  std::string_view text_;
  std::string_view name_;
  std::string_view token_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
};

}  // namespace hopcast
