#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace hopcast {

/// The words of one action of SimGrid's, taken from the left. Each method throws InputError.
class SimgridLine {
 public:
  static constexpr int double_code = 0;
  static constexpr int float_code = 5;
  static constexpr int byte_code = 6;

  explicit SimgridLine(std::string_view line);

  std::size_t left() const { return words_.size() - next_; }
  std::string_view word();
  double number();
  /// SimGrid writes wildcards and unknown sizes as negative numbers.
  std::int64_t whole();
  int index();
  int index_or(int absent) { return left() == 0 ? absent : index(); }
  std::vector<std::int64_t> counts(int ranks);
  /// The code of a datatype.
  int type();

  static std::int64_t bytes(std::int64_t count, int type);

  /// The datatype to assume if the line names none.
  int usual_type = byte_code;

 private:
  std::vector<std::string_view> words_;
  std::size_t next_ = 0;
};

}  // namespace hopcast
