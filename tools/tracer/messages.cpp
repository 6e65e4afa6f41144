// The calls that send and receive.

#include <span>
#include <utility>

#include "tools/tracer/tracer.hpp"

namespace hopcast::tracer {
namespace {

struct Envelope {
  MPI_Comm comm;
  int peer;
  int tag = 0;
  int count = 0;
  MPI_Datatype type = MPI_BYTE;
};

enum class Life : std::uint8_t { once, persistent, persistent_synchronous, persistent_buffered };

std::optional<OTF2_CommRef> write_send(const Call& call, const Envelope& to) {
  const std::optional<OTF2_CommRef> comm = call.find(to.comm);
  if (comm && to.peer != MPI_PROC_NULL) {
    call.write(OTF2_EvtWriter_MpiSend, to.peer, *comm, to.tag, bytes_of(to.count, to.type));
  }
  return comm;
}

/// `pass_on` refers to `status`, which stands in for one that the program ignores.
int receive(Call& call, std::optional<OTF2_CommRef> comm, MPI_Status*& status, const auto& pass_on) {
  MPI_Status own{};
  MPI_Status* const given = std::exchange(status, status == MPI_STATUS_IGNORE ? &own : status);
  const int result = call.returned(pass_on());
  if (comm && result == MPI_SUCCESS && status->MPI_SOURCE != MPI_PROC_NULL) {
    call.write(OTF2_EvtWriter_MpiRecv, status->MPI_SOURCE, *comm, status->MPI_TAG, bytes_in(*status));
  }
  status = given;
  return result;
}

int post(OTF2_RegionRef region, Pending::Kind kind, const Envelope& to, const MPI_Request* request, Life life,
         const auto& pass_on) {
  Call call(region);
  const int result = call.returned(pass_on());
  if (const std::optional<OTF2_CommRef> comm = call.find(to.comm); comm && result == MPI_SUCCESS) {
    Pending& pending =
        call->requests
            .emplace(*request, Pending{to.peer == MPI_PROC_NULL ? Pending::Kind::nothing : kind, *comm, 0,
                                       life != Life::once, to.peer, to.tag, bytes_of(to.count, to.type)})
            ->second;
    if (life == Life::persistent_synchronous || life == Life::persistent_buffered) {
      pending.mode = life == Life::persistent_buffered ? Parameter::buffered : Parameter::synchronous;
    }
    if (life == Life::once) {
      call.begin(pending);
    }
  }
  return result;
}

int start(OTF2_RegionRef region, std::span<const MPI_Request> requests, const auto& pass_on) {
  Call call(region);
  std::vector<Pending> started(requests.size());
  for (std::size_t index = 0; call && index < requests.size(); ++index) {
    if (const auto known = call->requests.extract(requests[index])) {
      started[index] = known.mapped();
    } else {
      call.miss();
    }
  }
  const int result = call.returned(pass_on());  // which may change the handles
  for (std::size_t index = 0; index < requests.size(); ++index) {
    if (started[index].is_persistent) {
      call.begin(call->requests.emplace(requests[index], started[index])->second);
    }
  }
  return result;
}

/// A blocking one has no `flag`.
int probe(Call& call, const int* flag, MPI_Status* status, const auto& pass_on) {
  MPI_Status own{};
  MPI_Status* const found = status == MPI_STATUS_IGNORE ? &own : status;
  const int result = call.returned(pass_on(found));
  if (call && result == MPI_SUCCESS && (flag == nullptr || *flag != 0) &&
      found->MPI_SOURCE != MPI_PROC_NULL) {
    call.write_number(Parameter::probed_source, found->MPI_SOURCE);
    call.write_number(Parameter::probed_tag, found->MPI_TAG);
  }
  return result;
}

void keep_message(const Call& call, MPI_Comm comm, MPI_Message message) {
  if (const std::optional<OTF2_CommRef> known = call.find(comm); known && message != MPI_MESSAGE_NO_PROC) {
    call->messages[message] = *known;
  }
}

std::optional<OTF2_CommRef> take_message(const Call& call, MPI_Message message) {
  if (!call || !call->messages.contains(message)) {
    if (message != MPI_MESSAGE_NO_PROC) {
      call.miss();
    }
    return std::nullopt;
  }
  return call->messages.extract(message).mapped();
}

}  // namespace

// The names are MPI's.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

HOPCAST_WRAP(MPI_Send, POINT2POINT)(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                    MPI_Comm comm) {
  Call call(MPI_Send_region);
  write_send(call, {comm, peer, tag, count, type});
  return call.returned(PMPI_Send(buffer, count, type, peer, tag, comm));
}

HOPCAST_WRAP(MPI_Ssend, POINT2POINT)(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                     MPI_Comm comm) {
  Call call(MPI_Ssend_region);
  write_send(call, {comm, peer, tag, count, type});
  return call.returned(PMPI_Ssend(buffer, count, type, peer, tag, comm));
}

HOPCAST_WRAP(MPI_Bsend, POINT2POINT)(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                     MPI_Comm comm) {
  Call call(MPI_Bsend_region);
  write_send(call, {comm, peer, tag, count, type});
  return call.returned(PMPI_Bsend(buffer, count, type, peer, tag, comm));
}

HOPCAST_WRAP(MPI_Rsend, POINT2POINT)(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                     MPI_Comm comm) {
  Call call(MPI_Rsend_region);
  write_send(call, {comm, peer, tag, count, type});
  return call.returned(PMPI_Rsend(buffer, count, type, peer, tag, comm));
}

HOPCAST_WRAP(MPI_Isend, POINT2POINT)(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                     MPI_Comm comm, MPI_Request* request) {
  return post(MPI_Isend_region, Pending::Kind::send, {comm, peer, tag, count, type}, request, Life::once,
              [&] { return PMPI_Isend(buffer, count, type, peer, tag, comm, request); });
}

HOPCAST_WRAP(MPI_Issend, POINT2POINT)(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                      MPI_Comm comm, MPI_Request* request) {
  return post(MPI_Issend_region, Pending::Kind::send, {comm, peer, tag, count, type}, request, Life::once,
              [&] { return PMPI_Issend(buffer, count, type, peer, tag, comm, request); });
}

HOPCAST_WRAP(MPI_Ibsend, POINT2POINT)(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                      MPI_Comm comm, MPI_Request* request) {
  return post(MPI_Ibsend_region, Pending::Kind::send, {comm, peer, tag, count, type}, request, Life::once,
              [&] { return PMPI_Ibsend(buffer, count, type, peer, tag, comm, request); });
}

HOPCAST_WRAP(MPI_Irsend, POINT2POINT)(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                      MPI_Comm comm, MPI_Request* request) {
  return post(MPI_Irsend_region, Pending::Kind::send, {comm, peer, tag, count, type}, request, Life::once,
              [&] { return PMPI_Irsend(buffer, count, type, peer, tag, comm, request); });
}

HOPCAST_WRAP(MPI_Send_init, POINT2POINT)(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                         MPI_Comm comm, MPI_Request* request) {
  return post(MPI_Send_init_region, Pending::Kind::send, {comm, peer, tag, count, type}, request,
              Life::persistent,
              [&] { return PMPI_Send_init(buffer, count, type, peer, tag, comm, request); });
}

HOPCAST_WRAP(MPI_Ssend_init, POINT2POINT)(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                          MPI_Comm comm, MPI_Request* request) {
  return post(MPI_Ssend_init_region, Pending::Kind::send, {comm, peer, tag, count, type}, request,
              Life::persistent_synchronous,
              [&] { return PMPI_Ssend_init(buffer, count, type, peer, tag, comm, request); });
}

HOPCAST_WRAP(MPI_Bsend_init, POINT2POINT)(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                          MPI_Comm comm, MPI_Request* request) {
  return post(MPI_Bsend_init_region, Pending::Kind::send, {comm, peer, tag, count, type}, request,
              Life::persistent_buffered,
              [&] { return PMPI_Bsend_init(buffer, count, type, peer, tag, comm, request); });
}

HOPCAST_WRAP(MPI_Rsend_init, POINT2POINT)(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                          MPI_Comm comm, MPI_Request* request) {
  return post(MPI_Rsend_init_region, Pending::Kind::send, {comm, peer, tag, count, type}, request,
              Life::persistent,
              [&] { return PMPI_Rsend_init(buffer, count, type, peer, tag, comm, request); });
}

HOPCAST_WRAP(MPI_Irecv, POINT2POINT)(void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                     MPI_Comm comm, MPI_Request* request) {
  return post(MPI_Irecv_region, Pending::Kind::receive, {comm, peer}, request, Life::once,
              [&] { return PMPI_Irecv(buffer, count, type, peer, tag, comm, request); });
}

HOPCAST_WRAP(MPI_Recv_init, POINT2POINT)(void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                         MPI_Comm comm, MPI_Request* request) {
  return post(MPI_Recv_init_region, Pending::Kind::receive, {comm, peer}, request, Life::persistent,
              [&] { return PMPI_Recv_init(buffer, count, type, peer, tag, comm, request); });
}

HOPCAST_WRAP(MPI_Recv, POINT2POINT)(void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                    MPI_Comm comm, MPI_Status* status) {
  Call call(MPI_Recv_region);
  return receive(call, call.find(comm), status,
                 [&] { return PMPI_Recv(buffer, count, type, peer, tag, comm, status); });
}

HOPCAST_WRAP(MPI_Sendrecv, POINT2POINT)(const void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                        void* into, int room, MPI_Datatype its_type, int source, int its_tag,
                                        MPI_Comm comm, MPI_Status* status) {
  Call call(MPI_Sendrecv_region);
  return receive(call, write_send(call, {comm, peer, tag, count, type}), status, [&] {
    return PMPI_Sendrecv(buffer, count, type, peer, tag, into, room, its_type, source, its_tag, comm, status);
  });
}

HOPCAST_WRAP(MPI_Sendrecv_replace, POINT2POINT)(void* buffer, int count, MPI_Datatype type, int peer, int tag,
                                                int source, int its_tag, MPI_Comm comm, MPI_Status* status) {
  Call call(MPI_Sendrecv_replace_region);
  return receive(call, write_send(call, {comm, peer, tag, count, type}), status, [&] {
    return PMPI_Sendrecv_replace(buffer, count, type, peer, tag, source, its_tag, comm, status);
  });
}

HOPCAST_WRAP(MPI_Probe, POINT2POINT)(int source, int tag, MPI_Comm comm, MPI_Status* status) {
  Call call(MPI_Probe_region);
  return probe(call, nullptr, status,
               [&](MPI_Status* found) { return PMPI_Probe(source, tag, comm, found); });
}

HOPCAST_WRAP(MPI_Iprobe, POINT2POINT)(int source, int tag, MPI_Comm comm, int* flag, MPI_Status* status) {
  Call call(MPI_Iprobe_region);
  return probe(call, flag, status,
               [&](MPI_Status* found) { return PMPI_Iprobe(source, tag, comm, flag, found); });
}

HOPCAST_WRAP(MPI_Mprobe, POINT2POINT)(int source, int tag, MPI_Comm comm, MPI_Message* message,
                                      MPI_Status* status) {
  Call call(MPI_Mprobe_region);
  const int result = probe(call, nullptr, status,
                           [&](MPI_Status* found) { return PMPI_Mprobe(source, tag, comm, message, found); });
  keep_message(call, comm, *message);
  return result;
}

HOPCAST_WRAP(MPI_Improbe, POINT2POINT)(int source, int tag, MPI_Comm comm, int* flag, MPI_Message* message,
                                       MPI_Status* status) {
  Call call(MPI_Improbe_region);
  const int result = probe(call, flag, status, [&](MPI_Status* found) {
    return PMPI_Improbe(source, tag, comm, flag, message, found);
  });
  keep_message(call, comm, *flag != 0 ? *message : MPI_MESSAGE_NO_PROC);
  return result;
}

HOPCAST_WRAP(MPI_Mrecv, POINT2POINT)(void* buffer, int count, MPI_Datatype type, MPI_Message* message,
                                     MPI_Status* status) {
  Call call(MPI_Mrecv_region);
  return receive(call, take_message(call, *message), status,
                 [&] { return PMPI_Mrecv(buffer, count, type, message, status); });
}

HOPCAST_WRAP(MPI_Imrecv, POINT2POINT)(void* buffer, int count, MPI_Datatype type, MPI_Message* message,
                                      MPI_Request* request) {
  Call call(MPI_Imrecv_region);
  const std::optional<OTF2_CommRef> comm = take_message(call, *message);
  const int result = call.returned(PMPI_Imrecv(buffer, count, type, message, request));
  if (call) {
    const Pending::Kind kind = comm ? Pending::Kind::receive : Pending::Kind::nothing;
    call.begin(call->requests.emplace(*request, Pending{kind, comm.value_or(0)})->second);
  }
  return result;
}

HOPCAST_WRAP(MPI_Buffer_detach, POINT2POINT)(void* buffer, int* size) {
  const Call call(MPI_Buffer_detach_region);
  return PMPI_Buffer_detach(buffer, size);
}

HOPCAST_WRAP(MPI_Start, POINT2POINT)(MPI_Request* request) {
  return start(MPI_Start_region, {request, 1}, [&] { return PMPI_Start(request); });
}

HOPCAST_WRAP(MPI_Startall, POINT2POINT)(int count, MPI_Request* requests) {
  return start(MPI_Startall_region, {requests, requests + count},
               [&] { return PMPI_Startall(count, requests); });
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace hopcast::tracer
