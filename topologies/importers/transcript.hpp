#pragma once

#include "topologies/importers/importers.hpp"

namespace hopcast {

/// A tool's output, recovered from a terminal, a job's log or a parallel shell.
struct Transcript {
  TopologyFormat format = TopologyFormat::unknown;
  /// Without colour codes and line prefixes. Each line keeps its number.
  std::string text;
  std::vector<std::string> notes;
};

Transcript read_transcript(std::string_view text);

/// The format of a record that starts with the first word of `text`, if that is sure to be one.
TopologyFormat format_of_record(std::string_view text);

/// Whether a line looks like a shell's prompt, with or without a command.
bool is_shell_prompt(std::string_view line);

/// The lines that a reader passes over because they are no part of its format.
class ForeignLines {
 public:
  /// Throws InputError if the line holds a record after other text, since that record would be lost.
  void add(std::int64_t number, std::string_view line);
  void add_note(std::vector<std::string>& notes) const;

 private:
  std::int64_t count_ = 0;
  std::vector<std::string> first_few_;
};

}  // namespace hopcast
