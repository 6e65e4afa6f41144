// Python never holds a part of a simulation. A rank's generator yields lists of instructions, and a task here
// carries them out.

#include "tools/python/collectives.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pybind11/stl.h>
#include <unistd.h>

#include <unordered_map>

#include "protocols/collectives/algorithms.hpp"
#include "protocols/runtime/world.hpp"
#include "sim/process/interruption.hpp"
#include "sim/process/worker.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

namespace py = pybind11;

/// As `_Kind` in collectives.py.
enum class Kind : std::uint8_t { send, receive, wait, copy, reduce, compute };
/// Its kind, and then its numbers. A slice is three.
using Instruction = std::vector<std::int64_t>;
using Numbers = std::tuple<int, std::int64_t, std::int64_t>;

Slice slice_at(const Instruction& instruction, std::size_t first) {
  return {static_cast<Buffer>(instruction.at(first)), Bytes(instruction.at(first + 1)),
          Bytes(instruction.at(first + 2))};
}

Numbers numbers_of(const Slice& slice) {
  return {static_cast<int>(slice.buffer), slice.offset.count(), slice.size.count()};
}

/// Answers Python's questions about a call, until that ends.
struct Frame {
  const Communicator* comm;
  const Call* call;

  const Frame& alive() const {
    if (comm == nullptr) {
      throw InputError("the collective has ended");
    }
    return *this;
  }

  py::dict facts() const {
    using namespace py::literals;
    return py::dict("rank"_a = alive().comm->rank(), "size"_a = comm->size(),
                    "input"_a = numbers_of(call->in), "output"_a = numbers_of(call->out),
                    "scratch"_a = static_cast<int>(call->first_scratch), "blocks"_a = call->blocks.count(),
                    "root"_a = call->root, "element"_a = call->element.count(),
                    "commutative"_a = call->commutative, "segment"_a = call->tuning.segment.count(),
                    "radix"_a = call->tuning.radix, "window"_a = call->tuning.window);
  }
  std::pair<std::int64_t, std::int64_t> block(int index, bool of_output) const {
    const Blocks& blocks =
        of_output && receives_own_blocks(alive().call->operation) ? call->received : alive().call->blocks;
    return {blocks.offset(index).count(), blocks.size(index).count()};
  }
  int node_of(int rank) const { return alive().comm->world().machine().node_of(comm->member(rank)); }
};

/// One rank's generator. It takes the GIL as it needs it.
class Steps {
 public:
  Steps(const std::string& name, const Communicator& comm, const Call& call)
      : frame_(std::make_shared<Frame>(Frame{&comm, &call})) {
    const py::gil_scoped_acquire acquire;
    generator_ = py::module_::import("hopcast.collectives")
                     .attr("_drive")(name_of(call.operation), name, frame_)
                     .release();
  }
  Steps(const Steps&) = delete;
  Steps& operator=(const Steps&) = delete;
  ~Steps() {
    const PyGILState_STATE state = PyGILState_Ensure();
    frame_->comm = nullptr;
    Py_DECREF(generator_.ptr());
    PyGILState_Release(state);
  }

  /// Empty at the end.
  std::vector<Instruction> next() {
    const py::gil_scoped_acquire acquire;
    throw_if_interrupted();
    // Ctrl-C also has to end a loop that never awaits.
    const std::stop_callback on_stop(InterruptionScope::token(), [thread = PyThread_get_thread_ident()] {
      PyThreadState_SetAsyncExc(thread, PyExc_KeyboardInterrupt);
    });
    const auto yielded = py::reinterpret_steal<py::object>(PyIter_Next(generator_.ptr()));
    if (PyErr_Occurred() != nullptr) {
      throw py::error_already_set();
    }
    return yielded ? yielded.cast<std::vector<Instruction>>() : std::vector<Instruction>();
  }

 private:
  std::shared_ptr<Frame> frame_;
  py::handle generator_;
};

Task carry_out(std::string name, Communicator comm, Call call) {
  Steps steps(name, comm, call);
  std::unordered_map<std::int64_t, Request> requests;
  std::vector<Request> awaited;
  for (std::vector<Instruction> all = steps.next(); !all.empty(); all = steps.next()) {
    for (const Instruction& each : all) {
      const auto kind = static_cast<Kind>(each.at(0));
      if (kind == Kind::send || kind == Kind::receive) {
        const auto peer = static_cast<int>(each.at(4));
        const auto tag = static_cast<Tag>(each.at(5));
        requests[each.at(6)] = kind == Kind::send ? comm.isend(slice_at(each, 1), peer, tag)
                                                  : comm.irecv(slice_at(each, 1), peer, tag);
      } else if (kind == Kind::wait) {
        for (const std::int64_t number : std::span(each).subspan(1)) {
          awaited.push_back(std::move(requests.at(number)));
          requests.erase(number);
        }
        co_await comm.wait_all(awaited);
        awaited.clear();
      } else if (kind == Kind::copy) {
        co_await comm.copy(slice_at(each, 1), slice_at(each, 4));
      } else if (kind == Kind::reduce) {
        co_await comm.reduce(slice_at(each, 1), slice_at(each, 4), slice_at(each, 7));
      } else {
        co_await comm.occupy(Time(each.at(1)));
      }
    }
  }
}

/// A SimGrid worker calls Python, so it must not be forked while another thread has the GIL.
pid_t fork_with_interpreter() {
  py::gil_scoped_acquire acquire;
  PyOS_BeforeFork();
  const pid_t process = fork();
  if (process == 0) {
    PyOS_AfterFork_Child();
    acquire.inc_ref();  // the interpreter does not survive the end of its only thread state
  } else {
    PyOS_AfterFork_Parent();
  }
  return process;
}

void register_collective(const std::string& operation, const std::string& name, const std::string& summary,
                         const std::optional<std::string>& segment, std::optional<int> radix,
                         std::optional<int> window) {
  const std::optional<Collective> found = collective_named(operation);
  if (!found) {
    throw InputError(fmt::format("there is no operation {}; there are {}", quote(operation),
                                 fmt::join(collective_names, ", ")));
  }
  register_algorithm(
      {.operation = *found,
       .name = name,
       .run = [name](Communicator comm, Call call) { return carry_out(name, comm, call); },
       .summary = summary,
       .takes = {segment ? std::optional(parse_size(*segment)) : std::nullopt, radix, window}});
  fork_workers_by(fork_with_interpreter);
}

}  // namespace

void bind_collectives(py::module_& module) {
  py::class_<Frame, std::shared_ptr<Frame>>(module, "Frame")
      .def("facts", &Frame::facts)
      .def("block", &Frame::block)
      .def("node_of", &Frame::node_of);
  module.def("register_collective", register_collective);
}

}  // namespace hopcast
