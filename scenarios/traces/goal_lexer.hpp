#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {

/// Splits GOAL text into words, braces, colons and line ends, and drops comments.
class GoalLexer {
 public:
  GoalLexer(std::string_view text, std::string_view name) : text_(text), name_(name), next_(text.data()) {
    advance();
  }

  /// The next token: empty at the end of the text, and "\n" at the end of a statement.
  std::string_view peek() const { return token_; }
  [[gnu::always_inline]] std::string_view take() {
    const std::string_view taken = token_;
    advance();
    return taken;
  }
  /// Takes the next token if it is `keyword`, in any letter case.
  [[gnu::always_inline]] bool accept(std::string_view keyword) {
    const bool found = is(token_, keyword);
    if (found) {
      advance();
    }
    return found;
  }
  [[gnu::always_inline]] void expect(std::string_view keyword) {
    if (!accept(keyword)) {
      refuse_token(quote(keyword));
    }
  }
  void skip_line_ends() {
    while (at('\n')) {
      advance();
    }
  }
  bool at_word() const { return !token_.empty() && role_of(token_.front()) == Role::letter; }
  bool at(char mark) const { return !token_.empty() && token_.front() == mark; }

  [[gnu::always_inline]] static bool is(std::string_view token, std::string_view keyword) {
    return token.size() == keyword.size() &&
           (std::memcmp(token.data(), keyword.data(), keyword.size()) == 0 ||
            std::ranges::equal(token, keyword,
                               [](char a, char b) { return a == b || (b >= 'a' && a == b - 'a' + 'A'); }));
  }

  /// The position of the next token in the text.
  std::size_t offset() const { return next_ - text_.data() - token_.size(); }
  std::size_t size() const { return text_.size(); }

  [[noreturn]] void refuse(std::size_t offset, std::string_view reason) const {
    throw InputError(
        fmt::format("{}: line {}: {}", name_, 1 + std::ranges::count(text_.substr(0, offset), '\n'), reason));
  }
  [[noreturn]] void refuse_token(std::string_view expected) const {
    const std::string found = token_ == "\n" ? "the end of the line" : quote(token_);
    refuse(offset(), fmt::format("expected {}, found {}", expected,
                                 token_.empty() ? "the end of the file; is it cut off?" : found));
  }

 private:
  enum class Role : std::uint8_t { letter, blank, mark, comment };

  static Role role_of(char c) {
    static constexpr auto table = [] {
      std::array<Role, 256> roles{};
      for (const auto& [role, members] : {std::pair(Role::blank, std::string_view(" \t\r")),
                                          {Role::mark, "\n{}:;"},
                                          {Role::comment, "/#"}}) {
        for (const char member : members) {
          roles.at(member) = role;
        }
      }
      return roles;
    }();
    return table[static_cast<unsigned char>(c)];
  }

  const char* past(Role role, const char* place) const {
    while (place != text_.end() && role_of(*place) == role) {
      ++place;
    }
    return place;
  }

  [[gnu::noinline]] const char* past_comments(const char* place) const {
    while (true) {
      const std::string_view rest(place, text_.end());
      std::size_t length = 0;
      if (rest.starts_with('#') || rest.starts_with("//")) {
        length = std::min(rest.find('\n'), rest.size());
      } else if (!rest.starts_with("/*")) {
        return place;
      } else if (const std::size_t close = rest.find("*/", 2); close != std::string_view::npos) {
        length = close + 2;
      } else {
        refuse(place - text_.data(), "this comment is never closed");
      }
      place = past(Role::blank, place + length);
    }
  }

  [[gnu::always_inline]] void advance() {
    const char* start = past(Role::blank, next_);
    if (start != text_.end() && role_of(*start) == Role::comment) [[unlikely]] {
      start = past_comments(start);
    }
    next_ = past(Role::letter, start);
    if (next_ == start && start != text_.end()) {
      token_ = std::string_view(*next_++ == ';' ? "\n" : start, 1);
    } else {
      token_ = std::string_view(start, next_);
    }
  }

  std::string_view text_;
  std::string_view name_;
  std::string_view token_;
  const char* next_;
};

}  // namespace hopcast
