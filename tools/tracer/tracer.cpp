#include "tools/tracer/tracer.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <numeric>

namespace hopcast::tracer {
namespace {

/// Has a region of its own, so that a replay finds the place.
const OTF2_RegionRef unrecorded_region = Tracer::define("unrecorded", OTF2_REGION_ROLE_ARTIFICIAL);

thread_local int depth = 0;

void say(const std::string& text) { std::cerr << "hopcast-trace: " + text + "\n"; }

}  // namespace

Tracer& Tracer::get() {
  static auto* const tracer = new Tracer;  // never freed, as a program may call MPI_Finalize while it exits
  return *tracer;
}

OTF2_RegionRef Tracer::define(const char* name, OTF2_RegionRole role) {
  std::vector<Region>& regions = get().definitions.regions;
  regions.push_back({name, role});
  return static_cast<OTF2_RegionRef>(regions.size() - 1);
}

void Tracer::start() {
  const char* named = std::getenv("HOPCAST_TRACE");
  folder = named != nullptr && *named != 0 ? named : "hopcast-trace";
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  definitions.words = {"operator",      "datatype",        "assertions", "synchronous", "buffered", "sent to",
                       "received from", "probed source",   "probed tag", "sum",         "product",  "min",
                       "max",           "minloc",          "maxloc",     "and",         "or",       "xor",
                       "user",          "non-commutative", "byte",       "int16",       "int32",    "int64",
                       "float",         "double"};
  definitions.parameter_types.assign(static_cast<int>(Parameter::probed_tag) + 1, OTF2_PARAMETER_TYPE_UINT64);
  definitions.parameter_types[0] = definitions.parameter_types[1] = OTF2_PARAMETER_TYPE_STRING;
  unrecorded.resize(definitions.regions.size());
  add_communicator(MPI_COMM_WORLD);
  communicators[MPI_COMM_SELF] = 1;
  definitions.communicators.entries.push_back({0, 1});
  definitions.communicators.owned.resize(rank == 0 ? 2 : 0);
  if (const std::string failure = archive.open(folder); !failure.empty()) {
    if (rank == 0) {
      say(failure);
    }
    PMPI_Finalize();
    std::exit(2);  // before the program has spent its time in vain
  }
  is_on = true;
}

void Tracer::finish() {
  is_on = false;
  PMPI_Allreduce(MPI_IN_PLACE, unrecorded.data(), static_cast<int>(unrecorded.size()), MPI_UINT64_T, MPI_SUM,
                 MPI_COMM_WORLD);
  if (lost > 0) {
    say("not recorded: " + std::to_string(lost) + " calls of rank " + std::to_string(rank) +
        " while another thread was in MPI");
  }
  const bool is_whole = archive.close(definitions, lost);
  for (std::size_t region = 0; rank == 0 && region < unrecorded.size(); ++region) {
    if (unrecorded[region] > 0) {
      say("not recorded: " + definitions.regions[region].name + " (" + std::to_string(unrecorded[region]) +
          " calls)");
    }
  }
  if (rank == 0 || !is_whole) {
    say((is_whole ? "wrote " : "could not write all of ") + folder + "/traces.otf2");
  }
}

std::uint32_t Tracer::enter_shared(Registry& registry, MPI_Comm comm, std::vector<std::uint32_t> definition) {
  int place = 0;
  PMPI_Comm_rank(comm, &place);
  std::unique_lock lock(shared);
  Registry::Entry entry{rank, static_cast<int>(registry.owned.size())};
  if (place == 0) {
    registry.owned.push_back(std::move(definition));
  }
  lock.unlock();
  PMPI_Bcast(&entry, sizeof entry, MPI_BYTE, 0, comm);
  lock.lock();
  registry.entries.push_back(entry);
  return static_cast<std::uint32_t>(registry.entries.size() - 1);
}

std::vector<std::uint32_t> Tracer::world_ranks(MPI_Group group) {
  int size = 0;
  PMPI_Group_size(group, &size);
  std::vector<int> own(size);
  std::vector<int> ranks(size);
  std::iota(own.begin(), own.end(), 0);
  MPI_Group world = MPI_GROUP_NULL;
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_translate_ranks(group, size, own.data(), world, ranks.data());
  PMPI_Group_free(&world);
  return {ranks.begin(), ranks.end()};
}

void Tracer::add_communicator(MPI_Comm comm) {
  MPI_Group group = MPI_GROUP_NULL;
  PMPI_Comm_group(comm, &group);
  const OTF2_CommRef number = enter_shared(definitions.communicators, comm, world_ranks(group));
  PMPI_Group_free(&group);
  const std::scoped_lock lock(shared);
  communicators[comm] = number;
}

void Tracer::forget(MPI_Comm comm) {
  const std::scoped_lock lock(shared);
  communicators.erase(comm);
}

std::optional<OTF2_CommRef> Tracer::number_of(MPI_Comm comm) {
  const std::scoped_lock lock(shared);
  const auto known = communicators.find(comm);
  return known == communicators.end() ? std::nullopt : std::optional(known->second);
}

Call::Call(OTF2_RegionRef region)
    : tracer_(Tracer::get()), region_(region), is_seen_(depth++ == 0 && tracer_.is_on) {
  if (!is_seen_) {
    return;
  }
  is_on_ = !tracer_.is_busy.exchange(true, std::memory_order_acquire);
  if (is_on_) {
    time_ = tracer_.archive.now();
    write(OTF2_EvtWriter_Enter, region);
  } else {
    ++tracer_.lost;
  }
}

Call::~Call() {
  --depth;
  if (is_on_) {
    returned(0);
    write(OTF2_EvtWriter_Leave, region_);
    tracer_.is_busy.store(false, std::memory_order_release);
  }
}

int Call::returned(int result) {
  if (is_on_ && !has_returned_) {
    time_ = tracer_.archive.now();
    has_returned_ = true;
  }
  return result;
}

void Call::write_number(Parameter parameter, std::uint64_t value) const {
  write(OTF2_EvtWriter_ParameterUnsignedInt, static_cast<OTF2_ParameterRef>(parameter), value);
}

void Call::write_word(Parameter parameter, std::string_view word) const {
  const std::vector<std::string>& words = tracer_.definitions.words;
  write(OTF2_EvtWriter_ParameterString, static_cast<OTF2_ParameterRef>(parameter),
        static_cast<OTF2_StringRef>(std::ranges::find(words, word) - words.begin()));
}

void Call::begin(Pending& pending) const {
  pending.id = ++tracer_.last_id;
  if (pending.kind == Pending::Kind::nothing) {
    return;
  }
  if (pending.kind == Pending::Kind::receive) {
    write(OTF2_EvtWriter_MpiIrecvRequest, pending.id);
    return;
  }
  if (pending.mode) {
    write_number(*pending.mode, 1);
  }
  write(OTF2_EvtWriter_MpiIsend, pending.peer, pending.communicator, pending.tag, pending.bytes, pending.id);
}

void Call::end_parts(const Pending& whole) const {
  for (const Pending& part : whole.parts) {
    if (part.kind == Pending::Kind::send) {
      write(OTF2_EvtWriter_MpiIsendComplete, part.id);
    } else {
      write(OTF2_EvtWriter_MpiIrecv, part.peer, part.communicator, part.tag, part.bytes, part.id);
    }
  }
}

void Call::miss() const {
  if (is_on_) {
    ++tracer_.unrecorded[region_];
    write(OTF2_EvtWriter_Enter, unrecorded_region);
    write(OTF2_EvtWriter_Leave, unrecorded_region);
  }
}

std::optional<OTF2_CommRef> Call::find(MPI_Comm comm) const {
  const std::optional<OTF2_CommRef> known = is_on_ ? tracer_.number_of(comm) : std::nullopt;
  if (!known) {
    miss();
  }
  return known;
}

std::optional<OTF2_RmaWinRef> Call::find_window(MPI_Win window) const {
  if (is_on_ && tracer_.windows.contains(window)) {
    return tracer_.windows[window];
  }
  miss();
  return std::nullopt;
}

std::uint64_t bytes_of(int count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0) {
    PMPI_Type_size_x(type, &size);
  }
  return static_cast<std::uint64_t>(size) * count;
}

std::uint64_t bytes_in(const MPI_Status& status) {
  MPI_Count bytes = 0;
  PMPI_Get_elements_x(&status, MPI_BYTE, &bytes);
  return bytes;
}

}  // namespace hopcast::tracer
