#pragma once

#include "scenarios/traces/otf2_archive.hpp"
#include "scenarios/traces/otf2_probes.hpp"

namespace hopcast {

/// Follows one rank of an OTF2 trace in and out of MPI, and keeps its times. A call that adds no step, such
/// as MPI_Comm_rank, stands among the computation.
class Otf2Calls {
 public:
  Otf2Calls(const Otf2Archive& archive, Recorder& recorder, int rank)
      : probes(recorder, rank), archive_(archive), recorder_(recorder), rank_(rank) {}

  /// Call before each event, with its time and position.
  void advance(OTF2_TimeStamp time, std::uint64_t position);
  void enter(OTF2_RegionRef reference);
  void leave(OTF2_RegionRef reference);
  /// Recording is switched on or off. The time between two recorded parts counts as computation.
  void switch_recording(bool is_on);
  /// Call before `finish`. Ends a rank whose MPI_Finalize was left out of the recording on purpose.
  void end_unrecorded();
  /// Call after the last event. Throws InputError if the rank did not reach MPI_Finalize.
  void finish() const;

  /// The name of the MPI call that the rank is in.
  std::string_view name() const {
    return region_ != nullptr ? std::string_view(region_->name) : "an event outside MPI";
  }
  /// Whether the rank is in MPI_Init or MPI_Finalize, which the replay leaves out.
  bool is_starting_or_ending() const;
  /// The time that recording was off between the rank's start and its end, if it ever was.
  std::optional<Time> gaps() const { return gaps_; }
  struct Place {
    std::uint64_t event;
    OTF2_TimeStamp time;
  };
  Place here() const { return {position_, now_}; }
  std::string describe(Place place) const;

  /// Adds a step to the current call, and returns the step's number.
  std::int64_t add(TraceStep step);
  /// Adds a send or a receive that the call waits for before it returns.
  std::int64_t add_blocking(TraceStep step);
  /// Marks the current call as one that cannot be replayed. All its time then counts as computation.
  void pass_over(std::string_view why);
  /// Records that the call at `place` cannot be replayed.
  void list_unreplayable(std::string_view call, Place place, std::string_view why);

  Otf2Probes probes;

 private:
  Time since(OTF2_TimeStamp start, OTF2_TimeStamp end) const;
  void end_call();
  void end_at(OTF2_TimeStamp time);

  const Otf2Archive& archive_;
  Recorder& recorder_;
  int rank_;
  OTF2_TimeStamp now_ = 0;
  std::uint64_t position_ = 0;
  /// The end of MPI_Init, and the time up to which the steps account for the rank.
  std::optional<OTF2_TimeStamp> start_;
  OTF2_TimeStamp mark_ = 0;
  bool has_ended_ = false;

  /// When recording was last switched off, unless the rank has communicated since.
  std::optional<OTF2_TimeStamp> switched_off_;
  std::optional<Time> gaps_;
  /// The part of `gaps_` that follows `switched_off_`.
  Time last_gap_;

  // The state of the outermost MPI call in progress.
  const Otf2Archive::Region* region_ = nullptr;
  int depth_ = 0;
  OTF2_TimeStamp entered_ = 0;
  std::optional<std::uint16_t> call_;
  bool is_passed_over_ = false;
  std::vector<std::uint64_t> awaited_;
};

}  // namespace hopcast
