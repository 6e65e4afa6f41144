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
  /// SimGrid writes this for every derived datatype, and for MPI_DATATYPE_NULL.
  static constexpr int derived_code = -1;

  explicit SimgridLine(std::string_view line);

  std::size_t left() const { return words_.size() - next_; }
  std::string_view word();
  /// A word that is not yet taken; 0 is the next.
  std::string_view peek(std::size_t ahead) const;
  void skip(std::size_t count);
  double number();
  /// SimGrid writes wildcards and unknown sizes as negative numbers.
  std::int64_t whole();
  int index();
  int index_or(int absent) { return left() == 0 ? absent : index(); }
  std::vector<std::int64_t> counts(int ranks);
  /// The code of a datatype.
  int type();
  /// The code of a datatype, or `derived_code`.
  int type_or_derived();

  static std::int64_t bytes(std::int64_t count, int type);
  /// As `bytes`, but `type` may be `derived_code`, which is refused unless the count is 0.
  static std::int64_t known_bytes(std::int64_t count, int type);

  /// The datatype to assume if the line names none.
  int usual_type = byte_code;

 private:
  std::vector<std::string_view> words_;
  std::size_t next_ = 0;
};

}  // namespace hopcast
