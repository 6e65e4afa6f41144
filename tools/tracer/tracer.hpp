#pragma once

#include <dlfcn.h>

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "tools/tracer/archive.hpp"

namespace hopcast::tracer {

/// What OTF2's MPI events cannot say goes in parameter events before them.
enum class Parameter : std::uint8_t {
  combiner,
  datatype,
  assertions,
  synchronous,
  buffered,
  sent_to,
  received_from,
  probed_source,
  probed_tag
};

struct CollectiveEnd {
  OTF2_CollectiveOp operation;
  /// As Score-P counts them where nothing is in place.
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  std::uint32_t root = OTF2_COLLECTIVE_ROOT_NONE;
};

/// An operation that has a request.
struct Pending {
  enum class Kind : std::uint8_t {
    send,
    receive,
    collective,
    neighbours,
    nothing
  };  // the last with MPI_PROC_NULL

  Kind kind = Kind::send;
  OTF2_CommRef communicator = 0;
  /// Zero while a persistent one is not active.
  std::uint64_t id = 0;
  bool is_persistent = false;
  // Of a send.
  int peer = 0;
  int tag = 0;
  std::uint64_t bytes = 0;
  /// Of a persistent one, which the call that starts it does not tell.
  std::optional<Parameter> mode;

  CollectiveEnd collective{};
  /// The messages of a neighbourhood collective.
  std::vector<Pending> parts;
};

/// All that one process knows. MPI's functions give it no other place than a global.
struct Tracer {
  static Tracer& get();

  /// For the wrappers' static initialisers, which run in the same order in every process.
  static OTF2_RegionRef define(const char* name, OTF2_RegionRole role);

  void start();
  void finish();
  /// Collective over `comm`. Gives it the next number in `registry`, with its first rank as the owner.
  std::uint32_t enter_shared(Registry& registry, MPI_Comm comm, std::vector<std::uint32_t> definition);
  void add_communicator(MPI_Comm comm);
  void forget(MPI_Comm comm);
  std::optional<OTF2_CommRef> number_of(MPI_Comm comm);
  static std::vector<std::uint32_t> world_ranks(MPI_Group group);

  Archive archive;
  Definitions definitions;
  std::string folder;
  int rank = 0;
  bool is_on = false;
  /// Some thread is in a call.
  std::atomic<bool> is_busy{false};
  std::atomic<std::uint64_t> lost{0};
  /// By region: how often it communicated, and that was not recorded.
  std::vector<std::uint64_t> unrecorded;

  /// Guards the communicators, and the definitions of those and of windows. A call that is lost still keeps
  /// them, since the other ranks expect it in `enter_shared`.
  std::mutex shared;
  std::unordered_map<MPI_Comm, OTF2_CommRef> communicators;
  std::unordered_map<MPI_Win, OTF2_RmaWinRef> windows;
  std::map<std::vector<std::uint32_t>, OTF2_GroupRef> groups;
  /// A library may give one handle to all the requests that are complete at once. The oldest comes first.
  std::multimap<MPI_Request, Pending> requests;
  std::unordered_map<MPI_Message, OTF2_CommRef> messages;
  std::uint64_t last_id = 0;
};

/// One call of the program. It is false if nothing is to be written: before MPI_Init, within another call, or
/// while another thread is in one.
class Call {
 public:
  explicit Call(OTF2_RegionRef region);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  explicit operator bool() const { return is_on_; }
  /// It is the program's own, even if it is lost.
  bool is_seen() const { return is_seen_; }
  Tracer* operator->() const { return &tracer_; }

  /// Writes an event, at the time of the entry or of `returned`.
  template <class Write, class... Arguments>
  void write(Write event, Arguments... arguments) const {
    event(tracer_.archive.events(), nullptr, time_, arguments...);
  }
  void write_number(Parameter parameter, std::uint64_t value) const;
  /// One of the words that `Tracer::start` defines.
  void write_word(Parameter parameter, std::string_view word) const;

  /// Numbers a send or a receive, and writes its start.
  void begin(Pending& pending) const;
  /// Writes the end of each message of a neighbourhood collective.
  void end_parts(const Pending& whole) const;

  /// MPI has returned that. What the tracer does from here on counts as the program's time.
  int returned(int result);
  /// It communicates in a way that is not recorded.
  void miss() const;

  // Nothing if the call is off. One that the tracer does not know, such as an intercommunicator, is missed.
  std::optional<OTF2_CommRef> find(MPI_Comm comm) const;
  std::optional<OTF2_RmaWinRef> find_window(MPI_Win window) const;

 private:
  Tracer& tracer_;
  OTF2_RegionRef region_;
  OTF2_TimeStamp time_ = 0;
  bool is_seen_;
  bool is_on_ = false;
  bool has_returned_ = false;
};

std::uint64_t bytes_of(int count, MPI_Datatype type);
std::uint64_t bytes_in(const MPI_Status& status);

}  // namespace hopcast::tracer

/// Begins the wrapper of an MPI function, and defines its region.
///
/// Open MPI's Fortran bindings call PMPI themselves, so the wrapper takes that name too. From here on in the
/// file, the name is a pointer to the library's own function. Elsewhere our own calls of it pass through,
/// unrecorded.
// NOLINTBEGIN(bugprone-macro-parentheses): these are names
#define HOPCAST_WRAP(name, role)                                                                        \
  const OTF2_RegionRef name##_region = hopcast::tracer::Tracer::define(#name, OTF2_REGION_ROLE_##role); \
  const auto P##name = reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, "P" #name));                \
  asm(".globl P" #name "\n.type P" #name ", %function\n.set P" #name ", " #name);                       \
  extern "C" __attribute__((visibility("default"))) int name
// NOLINTEND(bugprone-macro-parentheses)
/// Takes the brackets off a list.
#define HOPCAST_UNPACK(...) __VA_ARGS__
