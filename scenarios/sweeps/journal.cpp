#include "scenarios/sweeps/journal.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>

#include <fstream>

#include "scenarios/format/json.hpp"
#include "sim/process/file_guard.hpp"
#include "sim/process/version.hpp"
#include "sim/units/error.hpp"

namespace hopcast {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view opening = R"({"journal":)";

std::string encode_header(const JournalHeader& header) {
  return dump_json({{"journal", journal_version},
                    {"hopcast", header.release},
                    {"links", header.extras.links},
                    {"ranks", header.extras.ranks},
                    {"counts", header.extras.counts},
                    {"flows", header.extras.flows},
                    {"queues", header.extras.queues},
                    {"steps", header.extras.steps},
                    {"fingerprint", header.fingerprint},
                    {"scenario", Json::parse(header.scenario)}});
}

JournalHeader decode_header(std::string_view line) {
  try {
    const Json json = parse_saved_json(line);
    if (const std::uint64_t format = saved_count(json.at("journal")); format > journal_version) {
      throw InputError(fmt::format("version {} of journals needs a newer Hopcast; this one reads version {}",
                                   format, journal_version));
    }
    Fingerprint fingerprint;
    for (const auto& [part, checksum] : json.at("fingerprint").items()) {
      fingerprint[part] = static_cast<std::uint32_t>(saved_count(checksum));
    }
    return {dump_json(json.at("scenario")),
            fingerprint,
            {json.at("links"), json.at("ranks"), json.at("counts"), json.value("flows", false),
             json.value("queues", false), json.value("steps", false)},
            json.at("hopcast")};
  } catch (const Json::exception&) {
    throw InputError(
        "this is no journal; a sweep keeps one only with `journal` or `shard`, or if it is stopped or has "
        "failed points");
  }
}

/// Another kind of file may have no end of line for gigabytes, so it is told by its start.
bool opens_journal(std::istream& file) {
  std::string start(opening.size(), ' ');
  start.resize(file.read(start.data(), std::ssize(start)).gcount());
  file.clear();
  file.seekg(0);
  return opening.starts_with(start);
}

/// Whether the journal is empty, or its writer was killed before the first line was complete.
bool is_blank(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return opens_journal(file) && file.ignore(std::numeric_limits<std::streamsize>::max(), '\n').eof();
}

}  // namespace

JournalHeader JournalHeader::of(const ScenarioSet& scenarios, ExtraColumns extras) {
  return {scenarios.saved(), fingerprint_of(scenarios), extras, std::string(version())};
}

std::string JournalHeader::conflict_with(const JournalHeader& other) const {
  const std::string part = difference(fingerprint, other.fingerprint);
  return part.empty() && extras != other.extras ? "`by` or `counts`" : part;
}

JournalReader::JournalReader(const fs::path& file)
    : name_(file.string()), input_(std::make_unique<std::ifstream>(file, std::ios::binary)) {
  if (!*input_ || !fs::is_regular_file(file)) {
    throw InputError(fmt::format("cannot read the journal {}", name_));
  }
  std::string line;
  if (opens_journal(*input_)) {
    next_line(line);
  }
  header_ = in_context(name_, [&] { return decode_header(line); });
}

JournalReader::~JournalReader() = default;

bool JournalReader::next_line(std::string& line) {
  const bool is_whole = std::getline(*input_, line).good();
  length_ += is_whole ? std::ssize(line) + 1 : 0;
  return is_whole;
}

std::int64_t JournalReader::read_rows(const std::function<void(Row)>& take) {
  std::string line;
  for (std::int64_t number = 2; next_line(line); ++number) {
    if (line.find_first_not_of(" \t\r") != std::string::npos) {
      in_context(fmt::format("{}:{}", name_, number), [&] { take(decode_row(line)); });
    }
  }
  return length_;
}

Journal::Journal(fs::path file, const JournalHeader& header, bool resumes,
                 const std::function<void(Row)>& take, std::vector<std::string>& notes)
    : path_(std::move(file)) {
  const std::string name = path_.string();
  open();
  if (is_blank(path_)) {
    fs::resize_file(path_, 0);
    if (resumes) {
      notes.push_back(fmt::format("there was no journal {}, so the sweep began anew", name));
    }
  } else if (JournalReader earlier(path_); resumes) {
    if (const std::string part = header.conflict_with(earlier.header()); !part.empty()) {
      throw InputError(fmt::format(
          "cannot resume: {} has changed since {} was begun; undo that, or begin anew without `resume`", part,
          name));
    }
    if (earlier.header().release != header.release) {
      notes.push_back(fmt::format("the rows in {} are from Hopcast {}", name, earlier.header().release));
    }
    fs::resize_file(path_, earlier.read_rows(take));
    return;
  } else {
    note_output(name + ".old");
    fs::rename(path_, name + ".old");
    notes.push_back(
        fmt::format("the sweep began anew, without `resume`; the earlier journal is {}.old", name));
    open();
  }
  write_line(encode_header(header));
}

void Journal::open() {
  if (fs::exists(path_) && !fs::is_regular_file(path_)) {
    throw InputError(fmt::format("the journal {} must be a plain file", path_.string()));
  }
  file_.reset(std::fopen(path_.c_str(), "ae"));
  if (!file_) {
    refuse();
  }
  // Some parallel file systems have no locks, and then there is no check.
  if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(
        fmt::format("another sweep is writing {}; give each its own output file", path_.string()));
  }
}

void Journal::write_line(const std::string& line) {
  if (std::fputs((line + "\n").c_str(), file_.get()) < 0 || std::fflush(file_.get()) != 0) {
    refuse();
  }
}

void Journal::refuse() const {
  throw InputError(
      fmt::format("cannot write the journal {}: {}", path_.string(), std::generic_category().message(errno)));
}

}  // namespace hopcast
