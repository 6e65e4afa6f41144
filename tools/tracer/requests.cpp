// The calls that wait and test.

#include <algorithm>

#include "tools/tracer/tracer.hpp"

namespace hopcast::tracer {
namespace {

/// Keeps the handles, which MPI clears, and the statuses that the program ignores.
class Completion {
 public:
  Completion(OTF2_RegionRef region, const MPI_Request* requests, int count, MPI_Status*& statuses, int room)
      : call_(region), handles_(requests, requests + (call_ ? count : 0)) {
    if (call_ && (statuses == MPI_STATUS_IGNORE ||
                  statuses == MPI_STATUSES_IGNORE)) {  // NOLINT(misc-redundant-expression): two names in MPI
      own_.resize(room);
      statuses = own_.data();
    }
    statuses_ = statuses;
  }

  int all(int result, bool have_ended) {
    call_.returned(result);
    if (have_ended &&
        std::ranges::any_of(handles_, [this](MPI_Request handle) { return is_foreign(handle); })) {
      call_.miss();
    }
    for (std::size_t index = 0; have_ended && index < handles_.size(); ++index) {
      end(handles_[index], statuses_[index]);
    }
    return result;
  }

  /// `count` and an index may be MPI_UNDEFINED.
  int some(int result, const int* indices, int count) {
    call_.returned(result);
    for (int index = 0; call_ && count != MPI_UNDEFINED && index < count; ++index) {
      if (indices[index] != MPI_UNDEFINED && is_foreign(handles_[indices[index]])) {
        call_.miss();
      } else if (indices[index] != MPI_UNDEFINED) {
        end(handles_[indices[index]], statuses_[index]);
      }
    }
    return result;
  }

 private:
  /// Of a call that is not recorded.
  bool is_foreign(MPI_Request handle) const {
    return handle != MPI_REQUEST_NULL && !call_->requests.contains(handle);
  }

  void end(MPI_Request handle, const MPI_Status& status) {
    const auto known = call_->requests.lower_bound(handle);
    if (known == call_->requests.end() || known->first != handle || known->second.id == 0) {
      return;
    }
    Pending& pending = known->second;
    if (pending.kind != Pending::Kind::nothing) {
      write_end(pending, status);
    }
    pending.id = 0;
    if (!pending.is_persistent) {
      call_->requests.erase(known);
    }
  }

  void write_end(const Pending& pending, const MPI_Status& status) {
    const CollectiveEnd& collective = pending.collective;
    int is_cancelled = 0;
    if (pending.kind == Pending::Kind::neighbours) {
      call_.end_parts(pending);
    } else if (pending.kind == Pending::Kind::collective) {
      call_.write(OTF2_EvtWriter_NonBlockingCollectiveComplete, collective.operation, pending.communicator,
                  collective.root, collective.sent, collective.received, pending.id);
    } else if (PMPI_Test_cancelled(&status, &is_cancelled) == MPI_SUCCESS && is_cancelled != 0) {
      call_.write(OTF2_EvtWriter_MpiRequestCancelled, pending.id);
    } else if (pending.kind == Pending::Kind::send) {
      call_.write(OTF2_EvtWriter_MpiIsendComplete, pending.id);
    } else {
      call_.write(OTF2_EvtWriter_MpiIrecv, status.MPI_SOURCE, pending.communicator, status.MPI_TAG,
                  bytes_in(status), pending.id);
    }
  }

  Call call_;
  std::vector<MPI_Request> handles_;
  std::vector<MPI_Status> own_;
  const MPI_Status* statuses_;
};

}  // namespace

// The names are MPI's.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

HOPCAST_WRAP(MPI_Wait, POINT2POINT)(MPI_Request* request, MPI_Status* status) {
  Completion done(MPI_Wait_region, request, 1, status, 1);
  return done.all(PMPI_Wait(request, status), true);
}

HOPCAST_WRAP(MPI_Test, POINT2POINT)(MPI_Request* request, int* flag, MPI_Status* status) {
  Completion done(MPI_Test_region, request, 1, status, 1);
  const int result = PMPI_Test(request, flag, status);
  return done.all(result, *flag != 0);
}

HOPCAST_WRAP(MPI_Waitall, POINT2POINT)(int count, MPI_Request* requests, MPI_Status* statuses) {
  Completion done(MPI_Waitall_region, requests, count, statuses, count);
  return done.all(PMPI_Waitall(count, requests, statuses), true);
}

HOPCAST_WRAP(MPI_Testall, POINT2POINT)(int count, MPI_Request* requests, int* flag, MPI_Status* statuses) {
  Completion done(MPI_Testall_region, requests, count, statuses, count);
  const int result = PMPI_Testall(count, requests, flag, statuses);
  return done.all(result, *flag != 0);
}

HOPCAST_WRAP(MPI_Waitany, POINT2POINT)(int count, MPI_Request* requests, int* index, MPI_Status* status) {
  Completion done(MPI_Waitany_region, requests, count, status, 1);
  const int result = PMPI_Waitany(count, requests, index, status);
  return done.some(result, index, 1);
}

HOPCAST_WRAP(MPI_Testany, POINT2POINT)(int count, MPI_Request* requests, int* index, int* flag,
                                       MPI_Status* status) {
  Completion done(MPI_Testany_region, requests, count, status, 1);
  const int result = PMPI_Testany(count, requests, index, flag, status);
  return done.some(result, index, *flag != 0 ? 1 : 0);
}

HOPCAST_WRAP(MPI_Waitsome, POINT2POINT)(int count, MPI_Request* requests, int* ended, int* indices,
                                        MPI_Status* statuses) {
  Completion done(MPI_Waitsome_region, requests, count, statuses, count);
  const int result = PMPI_Waitsome(count, requests, ended, indices, statuses);
  return done.some(result, indices, *ended);
}

HOPCAST_WRAP(MPI_Testsome, POINT2POINT)(int count, MPI_Request* requests, int* ended, int* indices,
                                        MPI_Status* statuses) {
  Completion done(MPI_Testsome_region, requests, count, statuses, count);
  const int result = PMPI_Testsome(count, requests, ended, indices, statuses);
  return done.some(result, indices, *ended);
}

HOPCAST_WRAP(MPI_Request_get_status, POINT2POINT)(MPI_Request request, int* flag, MPI_Status* status) {
  const Call call(MPI_Request_get_status_region);
  return PMPI_Request_get_status(request, flag, status);
}

HOPCAST_WRAP(MPI_Request_free, POINT2POINT)(MPI_Request* request) {
  const Call call(MPI_Request_free_region);
  if (call) {
    const auto freed = call->requests.extract(*request);
    if (freed && freed.mapped().id != 0 && freed.mapped().kind == Pending::Kind::receive) {
      call.miss();  // nobody will know what it receives
    }
  }
  return PMPI_Request_free(request);
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace hopcast::tracer
