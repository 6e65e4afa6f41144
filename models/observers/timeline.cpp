#include "models/observers/timeline.hpp"

#include <fmt/format.h>

#include "sim/units/error.hpp"

namespace hopcast {
namespace {

template <class Entry>
void keep_if(bool is_wanted, TimelineLog& log, std::vector<Entry>& entries, const Entry& entry) {
  if (!is_wanted || !log.scope.meets(entry.start, entry.end)) {
    return;
  }
  const Timeline& all = log.timeline;
  if (all.work.size() + all.flights.size() + all.messages.size() == Timeline::most_entries) {
    throw InputError(
        fmt::format("the timeline passes the limit of {} entries; limit it to some ranks or a span of time",
                    Timeline::most_entries));
  }
  entries.push_back(entry);
}

}  // namespace

void TimelineLog::add(const Timeline::Work& work) {
  keep_if(work.end > work.start && scope.has(work.rank), *this, timeline.work, work);
}

void TimelineLog::add(const Timeline::Flight& flight) {
  keep_if(scope.has(flight.source), *this, timeline.flights, flight);
}

void TimelineLog::add(const Timeline::Message& message) {
  keep_if(scope.has(message.source) || scope.has(message.destination), *this, timeline.messages, message);
}

}  // namespace hopcast
