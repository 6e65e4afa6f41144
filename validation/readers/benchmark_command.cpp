#include "validation/readers/benchmark_command.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "sim/units/text.hpp"

namespace hopcast {
namespace {

std::string_view file_name(std::string_view word) { return word.substr(word.rfind('/') + 1); }

/// Those whose -n counts ranks; jsrun's does not.
bool is_launcher(std::string_view word) {
  return std::ranges::any_of(std::array{"mpirun", "mpiexec", "srun", "aprun"},
                             [word](const char* name) { return file_name(word).starts_with(name); });
}

/// The command in a text, if a word there names a file with `mark` in its name, and has flags or a launcher.
std::optional<BenchmarkCommand> command_in(std::string_view text, std::string_view mark) {
  if (text.find(mark) == std::string_view::npos) {
    return std::nullopt;
  }
  const std::vector<std::string_view> words = words_of(text);
  const auto end = std::ranges::find_if(words, [](std::string_view word) {
    return word == "|" || word == "&&" || word.starts_with("2>") || word == ">>";
  });
  // A launcher's --output=FILE may name the benchmark too.
  const auto program = std::find_if(words.begin(), end, [mark](const std::string_view& word) {
    return file_name(word).find(mark) != std::string_view::npos && word.find('=') == std::string_view::npos;
  });
  if (program == end) {
    return std::nullopt;
  }
  BenchmarkCommand command{file_name(*program), {program + 1, end}};
  const BenchmarkCommand launcher{{}, {std::find_if(words.begin(), program, is_launcher), program}};
  command.ranks = Line{0, launcher.value({"-n", "-np", "--np", "--ntasks"}).value_or("")}.count_after("");
  const bool has_flags = std::ranges::any_of(command.arguments, [](std::string_view word) {
    return word.starts_with('-') && word.find_first_not_of('-') != std::string_view::npos;
  });
  return has_flags || !launcher.arguments.empty() ? std::optional(std::move(command)) : std::nullopt;
}

}  // namespace

std::optional<std::string_view> BenchmarkCommand::value(std::initializer_list<std::string_view> names) const {
  std::optional<std::string_view> found;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    for (const std::string_view name : names) {
      const std::string_view rest = arguments[index].substr(std::min(name.size(), arguments[index].size()));
      if (arguments[index] == name && index + 1 < arguments.size()) {
        found = arguments[index + 1];
      } else if (arguments[index].starts_with(name) && rest.starts_with('=')) {
        found = rest.substr(1);
      } else if (arguments[index].starts_with(name) && name.size() == 2 && is_digits(rest)) {
        found = rest;
      }
    }
  }
  return found;
}

bool BenchmarkCommand::has(std::initializer_list<std::string_view> names) const {
  return std::ranges::find_first_of(arguments, names) != arguments.end();
}

void CommandAbove::read(const Line& line) {
  if (std::optional<BenchmarkCommand> command = command_in(line.text, mark_)) {
    has_several_ = has_several_ ||
                   (command_ && (command_->program != command->program || command_->ranks != command->ranks ||
                                 command_->arguments != command->arguments));
    command_ = std::move(command);
  }
}

std::optional<BenchmarkCommand> CommandAbove::take() {
  std::optional<BenchmarkCommand> command = std::exchange(command_, {});
  return std::exchange(has_several_, false) ? std::nullopt : std::move(command);
}

}  // namespace hopcast
