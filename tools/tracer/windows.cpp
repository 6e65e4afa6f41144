// The one-sided calls.

#include "tools/tracer/tracer.hpp"

namespace hopcast::tracer {
namespace {

constexpr std::uint32_t every_target = OTF2_UNDEFINED_UINT32;

void write_collective(const Call& call, OTF2_CollectiveOp operation, OTF2_RmaWinRef window) {
  call.write(OTF2_EvtWriter_RmaCollectiveBegin);
  call.write(OTF2_EvtWriter_RmaCollectiveEnd, operation, OTF2_RMA_SYNC_LEVEL_PROCESS, window,
             OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

/// In bits of our own, since MPI does not fix its: no check, no precede, no succeed.
void write_assertions(const Call& call, int assertions) {
  const auto bit = [assertions](int mode, unsigned value) { return (assertions & mode) != 0 ? value : 0U; };
  if (assertions != 0) {
    call.write_number(Parameter::assertions,
                      bit(MPI_MODE_NOCHECK, 1) | bit(MPI_MODE_NOPRECEDE, 2) | bit(MPI_MODE_NOSUCCEED, 4));
  }
}

void write_sync(const Call& call, OTF2_RmaWinRef window, MPI_Group group) {
  Registry& groups = call->definitions.groups;
  const auto [known, is_new] = call->groups.emplace(Tracer::world_ranks(group), groups.owned.size());
  if (is_new) {
    groups.entries.push_back({call->rank, static_cast<int>(known->second)});
    groups.owned.push_back(known->first);
  }
  call.write(OTF2_EvtWriter_RmaGroupSync, OTF2_RMA_SYNC_LEVEL_PROCESS, window, known->second);
}

void write_operation(const Call& call, auto event, OTF2_RmaWinRef window, int target, auto... more) {
  if (target != MPI_PROC_NULL) {
    call.write(event, window, target, more..., ++call->last_id);
  }
}

int on_window(OTF2_RegionRef region, MPI_Win window, const auto& pass_on, const auto& write) {
  Call call(region);
  const int result = call.returned(pass_on());
  if (const std::optional<OTF2_RmaWinRef> known = call.find_window(window); known && result == MPI_SUCCESS) {
    write(call, *known);
  }
  return result;
}

int create(OTF2_RegionRef region, MPI_Comm comm, const MPI_Win* window, const auto& pass_on) {
  Call call(region);
  const int result = pass_on();
  const std::optional<OTF2_CommRef> known = call ? call.find(comm) : call->number_of(comm);
  if (!call.is_seen() || !known || result != MPI_SUCCESS) {
    return result;
  }
  const OTF2_RmaWinRef own = call->enter_shared(call->definitions.windows, comm, {*known});
  if (call) {
    call->windows[*window] = own;
    call.returned(result);
    call.write(OTF2_EvtWriter_RmaWinCreate, own);
    write_collective(call, OTF2_COLLECTIVE_OP_CREATE_HANDLE, own);
  }
  return result;
}

}  // namespace

// The names are MPI's.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

HOPCAST_WRAP(MPI_Win_create, COLL_OTHER)(void* base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm,
                                         MPI_Win* window) {
  return create(MPI_Win_create_region, comm, window,
                [&] { return PMPI_Win_create(base, size, unit, info, comm, window); });
}

HOPCAST_WRAP(MPI_Win_allocate, COLL_OTHER)(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void* base,
                                           MPI_Win* window) {
  return create(MPI_Win_allocate_region, comm, window,
                [&] { return PMPI_Win_allocate(size, unit, info, comm, base, window); });
}

HOPCAST_WRAP(MPI_Win_allocate_shared, COLL_OTHER)(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm,
                                                  void* base, MPI_Win* window) {
  return create(MPI_Win_allocate_shared_region, comm, window,
                [&] { return PMPI_Win_allocate_shared(size, unit, info, comm, base, window); });
}

HOPCAST_WRAP(MPI_Win_create_dynamic, COLL_OTHER)(MPI_Info info, MPI_Comm comm, MPI_Win* window) {
  return create(MPI_Win_create_dynamic_region, comm, window,
                [&] { return PMPI_Win_create_dynamic(info, comm, window); });
}

HOPCAST_WRAP(MPI_Win_free, COLL_OTHER)(MPI_Win* window) {
  MPI_Win handle = *window;
  return on_window(
      MPI_Win_free_region, handle, [&] { return PMPI_Win_free(window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        write_collective(call, OTF2_COLLECTIVE_OP_DESTROY_HANDLE, own);
        call.write(OTF2_EvtWriter_RmaWinDestroy, own);
        call->windows.erase(handle);
      });
}

HOPCAST_WRAP(MPI_Win_fence, RMA)(int assertions, MPI_Win window) {
  return on_window(
      MPI_Win_fence_region, window, [&] { return PMPI_Win_fence(assertions, window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        write_assertions(call, assertions);
        write_collective(call, OTF2_COLLECTIVE_OP_BARRIER, own);
      });
}

HOPCAST_WRAP(MPI_Win_post, RMA)(MPI_Group group, int assertions, MPI_Win window) {
  return on_window(
      MPI_Win_post_region, window, [&] { return PMPI_Win_post(group, assertions, window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        write_assertions(call, assertions);
        write_sync(call, own, group);
      });
}

HOPCAST_WRAP(MPI_Win_start, RMA)(MPI_Group group, int assertions, MPI_Win window) {
  return on_window(
      MPI_Win_start_region, window, [&] { return PMPI_Win_start(group, assertions, window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        write_assertions(call, assertions);
        write_sync(call, own, group);
      });
}

HOPCAST_WRAP(MPI_Win_complete, RMA)(MPI_Win window) {
  return on_window(
      MPI_Win_complete_region, window, [&] { return PMPI_Win_complete(window); },
      [&](const Call& call, OTF2_RmaWinRef own) { write_sync(call, own, MPI_GROUP_EMPTY); });
}

HOPCAST_WRAP(MPI_Win_wait, RMA)(MPI_Win window) {
  return on_window(
      MPI_Win_wait_region, window, [&] { return PMPI_Win_wait(window); },
      [&](const Call& call, OTF2_RmaWinRef own) { write_sync(call, own, MPI_GROUP_EMPTY); });
}

HOPCAST_WRAP(MPI_Win_test, RMA)(MPI_Win window, int* flag) {
  return on_window(
      MPI_Win_test_region, window, [&] { return PMPI_Win_test(window, flag); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        if (*flag != 0) {
          write_sync(call, own, MPI_GROUP_EMPTY);
        }
      });
}

HOPCAST_WRAP(MPI_Win_lock, RMA)(int type, int target, int assertions, MPI_Win window) {
  return on_window(
      MPI_Win_lock_region, window, [&] { return PMPI_Win_lock(type, target, assertions, window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        write_assertions(call, assertions);
        if (target != MPI_PROC_NULL) {
          call.write(OTF2_EvtWriter_RmaRequestLock, own, target, 0,
                     type == MPI_LOCK_SHARED ? OTF2_LOCK_SHARED : OTF2_LOCK_EXCLUSIVE);
        }
      });
}

HOPCAST_WRAP(MPI_Win_lock_all, RMA)(int assertions, MPI_Win window) {
  return on_window(
      MPI_Win_lock_all_region, window, [&] { return PMPI_Win_lock_all(assertions, window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        write_assertions(call, assertions);
        call.write(OTF2_EvtWriter_RmaRequestLock, own, every_target, 0, OTF2_LOCK_SHARED);
      });
}

HOPCAST_WRAP(MPI_Win_unlock, RMA)(int target, MPI_Win window) {
  return on_window(
      MPI_Win_unlock_region, window, [&] { return PMPI_Win_unlock(target, window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        if (target != MPI_PROC_NULL) {
          call.write(OTF2_EvtWriter_RmaReleaseLock, own, target, 0);
        }
      });
}

HOPCAST_WRAP(MPI_Win_unlock_all, RMA)(MPI_Win window) {
  return on_window(
      MPI_Win_unlock_all_region, window, [&] { return PMPI_Win_unlock_all(window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        call.write(OTF2_EvtWriter_RmaReleaseLock, own, every_target, 0);
      });
}

HOPCAST_WRAP(MPI_Win_flush, RMA)(int target, MPI_Win window) {
  return on_window(
      MPI_Win_flush_region, window, [&] { return PMPI_Win_flush(target, window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        call.write(OTF2_EvtWriter_RmaSync, own, target, OTF2_RMA_SYNC_TYPE_MEMORY);
      });
}

HOPCAST_WRAP(MPI_Win_flush_all, RMA)(MPI_Win window) {
  return on_window(
      MPI_Win_flush_all_region, window, [&] { return PMPI_Win_flush_all(window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        call.write(OTF2_EvtWriter_RmaSync, own, every_target, OTF2_RMA_SYNC_TYPE_MEMORY);
      });
}

HOPCAST_WRAP(MPI_Win_flush_local, RMA)(int target, MPI_Win window) {
  return on_window(
      MPI_Win_flush_local_region, window, [&] { return PMPI_Win_flush_local(target, window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        call.write(OTF2_EvtWriter_RmaSync, own, target, OTF2_RMA_SYNC_TYPE_MEMORY);
      });
}

HOPCAST_WRAP(MPI_Win_flush_local_all, RMA)(MPI_Win window) {
  return on_window(
      MPI_Win_flush_local_all_region, window, [&] { return PMPI_Win_flush_local_all(window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        call.write(OTF2_EvtWriter_RmaSync, own, every_target, OTF2_RMA_SYNC_TYPE_MEMORY);
      });
}

HOPCAST_WRAP(MPI_Put, RMA)(const void* buffer, int count, MPI_Datatype type, int target, MPI_Aint place,
                           int its_count, MPI_Datatype its_type, MPI_Win window) {
  return on_window(
      MPI_Put_region, window,
      [&] { return PMPI_Put(buffer, count, type, target, place, its_count, its_type, window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        write_operation(call, OTF2_EvtWriter_RmaPut, own, target, bytes_of(count, type));
      });
}

HOPCAST_WRAP(MPI_Get, RMA)(void* buffer, int count, MPI_Datatype type, int target, MPI_Aint place,
                           int its_count, MPI_Datatype its_type, MPI_Win window) {
  return on_window(
      MPI_Get_region, window,
      [&] { return PMPI_Get(buffer, count, type, target, place, its_count, its_type, window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        write_operation(call, OTF2_EvtWriter_RmaGet, own, target, bytes_of(count, type));
      });
}

HOPCAST_WRAP(MPI_Accumulate, RMA)(const void* buffer, int count, MPI_Datatype type, int target,
                                  MPI_Aint place, int its_count, MPI_Datatype its_type, MPI_Op op,
                                  MPI_Win window) {
  return on_window(
      MPI_Accumulate_region, window,
      [&] { return PMPI_Accumulate(buffer, count, type, target, place, its_count, its_type, op, window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        write_operation(call, OTF2_EvtWriter_RmaAtomic, own, target, OTF2_RMA_ATOMIC_TYPE_ACCUMULATE,
                        bytes_of(count, type), 0);
      });
}

HOPCAST_WRAP(MPI_Get_accumulate, RMA)(const void* buffer, int count, MPI_Datatype type, void* result,
                                      int room, MPI_Datatype result_type, int target, MPI_Aint place,
                                      int its_count, MPI_Datatype its_type, MPI_Op op, MPI_Win window) {
  return on_window(
      MPI_Get_accumulate_region, window,
      [&] {
        return PMPI_Get_accumulate(buffer, count, type, result, room, result_type, target, place, its_count,
                                   its_type, op, window);
      },
      [&](const Call& call, OTF2_RmaWinRef own) {
        write_operation(call, OTF2_EvtWriter_RmaAtomic, own, target,
                        OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE,
                        op == MPI_NO_OP ? 0 : bytes_of(count, type), bytes_of(room, result_type));
      });
}

HOPCAST_WRAP(MPI_Fetch_and_op, RMA)(const void* buffer, void* result, MPI_Datatype type, int target,
                                    MPI_Aint place, MPI_Op op, MPI_Win window) {
  return on_window(
      MPI_Fetch_and_op_region, window,
      [&] { return PMPI_Fetch_and_op(buffer, result, type, target, place, op, window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        write_operation(call, OTF2_EvtWriter_RmaAtomic, own, target,
                        OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE, bytes_of(1, type), bytes_of(1, type));
      });
}

HOPCAST_WRAP(MPI_Compare_and_swap, RMA)(const void* buffer, const void* compared, void* result,
                                        MPI_Datatype type, int target, MPI_Aint place, MPI_Win window) {
  return on_window(
      MPI_Compare_and_swap_region, window,
      [&] { return PMPI_Compare_and_swap(buffer, compared, result, type, target, place, window); },
      [&](const Call& call, OTF2_RmaWinRef own) {
        write_operation(call, OTF2_EvtWriter_RmaAtomic, own, target, OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP,
                        bytes_of(2, type), bytes_of(1, type));
      });
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace hopcast::tracer
