#include "scenarios/format/json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>
#include <vector>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

constexpr std::size_t deepest_nesting = 32;
constexpr std::size_t most_keys = 1000;

/// Builds the document. The library's own builder keeps the last of two equal keys without a word.
class Builder final : public nlohmann::json_sax<Json> {
 public:
  /// Text that Hopcast saved keeps its keys, and may nest deeper, since it holds a user's document.
  Builder(std::string_view text, std::string_view name, bool is_saved)
      : text_(text), name_(name), is_saved_(is_saved), input_(std::string(text)) {}

  Json build() {
    Json::sax_parse(input_, this, Json::input_format_t::json, true, true);
    return std::move(root_);
  }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& written) override {
    Level& level = open_.back();
    const bool is_name =
        open_.size() == 2 && (open_.front().key == "designs" || open_.front().key == "workloads");
    level.key = is_saved_ || is_name ? written : canonical_key(written);
    if (level.value->contains(level.key)) {
      refuse_here(fmt::format("duplicate key {}", quote(path())));
    }
    if (level.value->size() == most_keys) {
      refuse_here(fmt::format("an object has more than {} keys", most_keys));
    }
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    std::string_view reason = error.what();
    const std::size_t dash = reason.find(" - ");
    reason.remove_prefix(dash != std::string_view::npos ? dash + 3 : reason.find("] ") + 2);
    const std::string_view before = trim(text_.substr(0, position - 1));
    const bool dangling = before.ends_with(',') &&
                          (reason.starts_with("unexpected '}'") || reason.starts_with("unexpected ']'"));
    refuse(position - 1,
           fmt::format("broken JSON: {}", dangling ? "remove the comma before this bracket"
                                                   : reason.substr(0, reason.find("; last read"))));
  }

 private:
  struct Level {
    Json* value;
    std::string key;
  };

  Json& place(Json value) {
    if (open_.empty()) {
      return root_ = std::move(value);
    }
    Json& parent = *open_.back().value;
    return parent.is_array() ? parent.emplace_back(std::move(value))
                             : parent[open_.back().key] = std::move(value);
  }
  bool add(Json value) {
    place(std::move(value));
    return true;
  }
  bool open(Json container) {
    if (open_.size() == (is_saved_ ? 3 : 1) * deepest_nesting) {
      refuse_here(fmt::format("the JSON is nested more than {} deep", deepest_nesting));
    }
    open_.push_back({&place(std::move(container))});
    return true;
  }
  bool close() {
    open_.pop_back();
    return true;
  }

  std::string path() const {
    std::string path;
    for (const Level& level : open_) {
      path += level.value->is_array() ? fmt::format("[{}]", level.value->size() - 1)
                                      : (path.empty() ? "" : ".") + level.key;
    }
    return path;
  }

  [[noreturn]] void refuse_here(std::string_view reason) { refuse(input_.tellg(), reason); }
  [[noreturn]] void refuse(std::size_t offset, std::string_view reason) const {
    const std::string_view before = text_.substr(0, offset);
    throw InputError(fmt::format("{}: line {}, column {}: {}", name_, 1 + std::ranges::count(before, '\n'),
                                 before.size() - before.rfind('\n'), reason));
  }

  std::string_view text_;
  std::string_view name_;
  bool is_saved_;
  std::istringstream input_;
  Json root_;
  std::vector<Level> open_;
};

}  // namespace

std::string canonical_key(std::string_view key) {
  key = trim(key);
  std::string canonical = lower_case(key);
  std::ranges::replace(canonical, '-', '_');
  if (key.size() == 1 || (key.size() > 1 && key[key.size() - 2] == '.')) {
    canonical.back() = key.back() == 'l' ? 'L' : key.back();
  }
  return canonical;
}

Json parse_json(std::string_view text, std::string_view name) { return Builder(text, name, false).build(); }

Json parse_saved_json(std::string_view text) {
  try {
    return Builder(text, "", true).build();
  } catch (const InputError&) {
    return nullptr;
  }
}

std::uint64_t saved_count(const Json& value) {
  return (value.is_number_unsigned() ? value : Json()).get<std::uint64_t>();
}

Json argument_json(std::string_view key, std::string_view text) {
  text = trim(text);
  return text == "null" || text.find_first_of("[{\"") == 0 ? parse_json(text, key) : Json(text);
}

std::string plain_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : dump_json(value);
}

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace hopcast
