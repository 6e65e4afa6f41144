// Chakra's execution traces. The names of the attributes are the conventions of its PyTorch converter and of
// ASTRA-sim.

#include <fmt/format.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <nlohmann/json.hpp>
#include <zlib.h>

#include <cmath>

#include "chakra.pb.h"
#include "scenarios/format/json.hpp"
#include "scenarios/format/limits.hpp"
#include "scenarios/traces/chakra_order.hpp"
#include "sim/process/file_guard.hpp"
#include "sim/process/heartbeat.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// zlib passes a file that is not gzipped through as it is.
class Unzipped final : public google::protobuf::io::CopyingInputStream {
 public:
  explicit Unzipped(const std::filesystem::path& path) : file_(gzopen(path.c_str(), "rb"), gzclose) {
    if (!file_) {
      throw InputError("the file cannot be read");
    }
  }

  int Read(void* buffer, int size) override { return gzread(file_.get(), buffer, size); }
  bool has_failed() const {
    int status = Z_OK;
    gzerror(file_.get(), &status);
    return status != Z_OK;
  }

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

/// A node's attributes. Every count that we need is exact as a double.
class ChakraAttributes {
 public:
  explicit ChakraAttributes(const chakra::Node& node) : node_(node) {}

  std::optional<double> number(std::string_view name) const {
    const chakra::Attribute* own = find(name);
    if (own == nullptr) {
      return std::nullopt;
    }
    if (own->has_as_text()) {
      throw InputError(fmt::format("its {} is text, and not a number", name));
    }
    // All but one of these are unset, and so 0.
    return own->as_double() + own->as_float() + (own->as_bool() ? 1 : 0) + own->as_uint32() +
           own->as_fixed32() + own->as_int32() + own->as_sint32() + own->as_sfixed32() +
           static_cast<double>(own->as_int64() + own->as_sint64() + own->as_sfixed64()) +
           static_cast<double>(own->as_uint64() + own->as_fixed64());
  }

  std::optional<std::int64_t> count(std::string_view name, std::int64_t most) const {
    const std::optional<double> value = number(name);
    if (value && (std::isnan(*value) || *value < 0 || *value > static_cast<double>(most))) {
      throw InputError(fmt::format("its {} is {}, which is not from 0 to {}", name, *value, most));
    }
    return value ? std::optional(std::llround(*value)) : std::nullopt;
  }

  std::optional<std::string> text(std::string_view name) const {
    const chakra::Attribute* own = find(name);
    if (own == nullptr) {
      return std::nullopt;
    }
    return own->has_as_text() ? own->as_text() : fmt::to_string(*number(name));
  }

 private:
  const chakra::Attribute* find(std::string_view name) const {
    const auto found =
        std::ranges::find_if(node_.attributes(), [name](const auto& each) { return each.name() == name; });
    return found == node_.attributes().end() ? nullptr : &*found;
  }

  const chakra::Node& node_;
};

class ChakraReader {
 public:
  void add(const chakra::Node& node) {
    if (node.type() < 0 || node.type() > collective_type) {
      throw InputError(fmt::format("its type is {}, which Chakra does not have", node.type()));
    }
    order_.add_node(node.id());
    for (const std::uint64_t id : node.data_dependencies()) {
      order_.add_dependency(id, ChakraOrder::Source::data);
    }
    const ChakraAttributes attributes(node);
    ChakraGraph::Node& own = graph_.nodes.emplace_back();
    own.is_on_cpu = attributes.number("is_cpu_op").value_or(0) != 0;
    if (node.type() < send_type || !read_call(node, attributes, own)) {
      read_computation(node, attributes, own);
    }
    place_on_stream(node, attributes, own);
    for (const std::uint64_t id : node.control_dependencies()) {
      order_.add_dependency(id, ChakraOrder::Source::control);
    }
    if (node.name().find("process_group:init") != std::string::npos) {
      read_groups(node.inputs().values());
    }
  }

  ChakraGraph finish() {
    if (graph_.nodes.empty()) {
      throw InputError("it has no nodes");
    }
    order_.connect(graph_);
    note_unawaited_calls();
    graph_.streams = static_cast<int>(streams_.size());
    return std::move(graph_);
  }

 private:
  using Kind = ChakraGraph::Kind;
  static constexpr int send_type = 5;
  static constexpr int collective_type = 7;

  struct Stream {
    std::uint8_t index;
    /// The latest node, if the trace names the stream.
    std::optional<std::uint64_t> latest;
  };

  /// The converter may leave out the event by which a kernel waits for a call.
  void note_unawaited_calls() {
    const auto is_kernel = [this](std::uint32_t index) {
      const ChakraGraph::Node& node = graph_.nodes[index];
      return !node.is_on_cpu &&
             (node.kind == Kind::counted || (node.kind == Kind::timed && node.microseconds > 0));
    };
    bool has_kernels = false;
    for (std::uint32_t index = 0; index < graph_.nodes.size(); ++index) {
      has_kernels = has_kernels || is_kernel(index);
      if (graph_.nodes[index].kind >= Kind::send &&
          std::ranges::any_of(graph_.successors_of(index), is_kernel)) {
        return;
      }
    }
    if (has_kernels && !graph_.calls.empty()) {
      graph_.notes.insert(
          "no kernel depends directly on a call, so computation may hide calls that the real program waited "
          "for");
    }
  }

  /// The host waits for the GPU in these, so their recorded time is not their own.
  static bool waits_for_gpu(const chakra::Node& node, const ChakraGraph::Node& own) {
    return own.is_on_cpu && (node.name().find("Synchronize") != std::string::npos ||
                             node.name() == "aten::_local_scalar_dense");
  }

  void read_computation(const chakra::Node& node, const ChakraAttributes& attributes,
                        ChakraGraph::Node& own) {
    if (node.duration_us() > std::numeric_limits<std::uint32_t>::max()) {
      throw InputError(fmt::format("it lasts {} us, which is past the limit of 2^32", node.duration_us()));
    }
    constexpr std::int64_t most = std::int64_t{1} << 62;
    if (node.type() >= send_type && own.is_on_cpu) {
      graph_.notes.insert(
          "its communication nodes on the CPU with no size only launch or await others, and take no time");
    } else if (node.duration_us() > 0 || node.type() >= send_type) {
      own.microseconds = waits_for_gpu(node, own) ? 0 : static_cast<std::uint32_t>(node.duration_us());
    } else if (const std::int64_t flops = attributes.count("num_ops", most).value_or(0);
               (flops > 0 || attributes.count("tensor_size", most) > 0) && !own.is_on_cpu) {
      own.kind = Kind::counted;
      graph_.counts_flops = true;
      own.flops = static_cast<float>(flops);
      own.bytes = static_cast<float>(attributes.count("tensor_size", most).value_or(0));
    }
  }

  /// A call's recorded time includes its waiting for other ranks, and is not read. False if it is no whole
  /// call.
  bool read_call(const chakra::Node& node, const ChakraAttributes& attributes, ChakraGraph::Node& own) {
    using enum Collective;
    constexpr std::array operations{allreduce, reduce,   allgather,      gather,         scatter,
                                    bcast,     alltoall, reduce_scatter, reduce_scatter, barrier};
    const bool is_collective = node.type() == collective_type;
    const char* needed = node.type() == send_type ? "comm_dst" : "comm_src";
    needed = is_collective ? "comm_type" : needed;
    const std::optional<std::int64_t> size = attributes.count("comm_size", largest_message.count());
    const std::optional<std::int64_t> which =
        attributes.count(needed, is_collective ? std::ssize(operations) - 1 : most_ranks);
    const bool is_barrier = is_collective && which && operations.at(*which) == barrier && !own.is_on_cpu;
    if (!which || (!size && !is_barrier)) {
      if ((size || !own.is_on_cpu) && graph_.unreplayable.empty()) {
        graph_.unreplayable = fmt::format("node {} ({}) has no {}", node.id(), quote(node.name()),
                                          which ? "comm_size" : needed);
      }
      return false;
    }
    own.kind = node.type() == send_type ? Kind::send : Kind::receive;
    own.call = static_cast<std::uint32_t>(graph_.calls.size());
    ChakraGraph::Call& call = graph_.calls.emplace_back(
        ChakraGraph::Call{Bytes(size.value_or(0)), static_cast<int>(*which),
                          static_cast<std::uint32_t>(
                              attributes.count("comm_tag", std::numeric_limits<int>::max()).value_or(0))});
    if (is_collective) {
      own.kind = Kind::collective;
      call.operation = operations.at(*which);
      call.group_or_peer = join_group(attributes.text("pg_name").value_or(""), node.id());
    }
    return true;
  }

  /// Every rank must call a group's collectives in the same order, which we take to be that of the file.
  int join_group(const std::string& name, std::uint64_t id) {
    const auto [group, is_new] =
        groups_.try_emplace(name.empty() ? "0" : name, static_cast<int>(groups_.size()), id);
    if (is_new) {
      graph_.groups.push_back(group->first);
    }
    order_.add_dependency(std::exchange(group->second.second, id), ChakraOrder::Source::stream);
    return group->second.first;
  }

  /// The converter leaves out the order that CUDA keeps: that of a stream's kernels, and the event by which a
  /// call waits for the kernel that was launched before it.
  void place_on_stream(const chakra::Node& node, const ChakraAttributes& attributes, ChakraGraph::Node& own) {
    const std::optional<std::string> name = attributes.text(own.is_on_cpu ? "tid" : "stream");
    Stream& stream = streams_
                         .try_emplace({own.is_on_cpu, name.value_or("")},
                                      Stream{static_cast<std::uint8_t>(streams_.size())})
                         .first->second;
    if (streams_.size() > ChakraGraph::most_streams) {
      throw InputError(
          fmt::format("its threads and streams are past the limit of {}", ChakraGraph::most_streams));
    }
    own.stream = stream.index;
    const auto follow = [this](const std::optional<std::uint64_t>& id) {
      if (id) {
        order_.add_dependency(*id, ChakraOrder::Source::stream);
      }
    };
    if (waits_for_gpu(node, own)) {
      std::ranges::for_each(streams_, [&](const auto& each) { follow(each.second.latest); });
    }
    if (!own.is_on_cpu && name) {
      follow(std::exchange(stream.latest, node.id()));
      node.type() >= send_type ? follow(latest_kernel_) : void(latest_kernel_ = node.id());
    }
  }

  /// PyTorch writes a list of objects in JSON, as a string in a list of Python's.
  void read_groups(std::string_view values) {
    const std::size_t first = values.find('{');
    const std::size_t last = values.rfind('}');
    try {
      const std::string objects(
          first < last && last != std::string_view::npos ? values.substr(first, last + 1 - first) : "");
      for (const Json& group : parse_saved_json("[" + objects + "]")) {
        graph_.described_groups[plain_text(group.at("pg_name"))] = group.at("ranks").get<std::vector<int>>();
      }
    } catch (const std::exception&) {
      graph_.notes.insert("its node process_group:init cannot be read, and is ignored");
    }
  }

  ChakraGraph graph_;
  ChakraOrder order_;
  std::map<std::pair<bool, std::string>, Stream> streams_;
  std::optional<std::uint64_t> latest_kernel_;
  /// Each group's index, and its latest collective.
  std::map<std::string, std::pair<int, std::uint64_t>> groups_;
};

ChakraGraph read_chakra_stream(const std::filesystem::path& path) {
  constexpr std::int64_t nodes_between_heartbeats = 1 << 16;
  constexpr std::int64_t most_nodes = std::int64_t{1} << 28;
  Unzipped file(path);
  google::protobuf::io::CopyingInputStreamAdaptor stream(&file, 1 << 16);
  ChakraReader reader;
  chakra::Metadata metadata;
  chakra::Node node;
  bool has_ended = false;
  std::int64_t count = 0;
  const auto read = [&](google::protobuf::MessageLite& message) {
    google::protobuf::io::CodedInputStream coded(&stream);
    int length = 0;
    if (!coded.ReadVarintSizeAsInt(&length)) {
      has_ended = coded.CurrentPosition() == 0;
      return false;
    }
    coded.PushLimit(length);
    return message.ParseFromCodedStream(&coded) && coded.BytesUntilLimit() == 0;
  };
  for (const bool has_metadata = read(metadata); has_metadata && read(node); ++count) {
    if (count % nodes_between_heartbeats == 0) {
      heartbeat(fmt::format("reading node {} of {}", count, path.filename().string()));
    }
    if (count == most_nodes) {
      throw InputError(fmt::format("its nodes are past the limit of {}", most_nodes));
    }
    try {
      reader.add(node);
    } catch (const InputError& error) {
      throw InputError(fmt::format("node {} ({}): {}", node.id(), quote(node.name()), error.what()));
    }
  }
  if (!has_ended || file.has_failed()) {
    throw InputError(count == 0 ? "it is no Chakra trace, or is damaged at its start; convert a trace in "
                                  "JSON with chakra_converter"
                                : fmt::format("it is cut off or damaged after {}", counted(count, "node")));
  }
  return reader.finish();
}

}  // namespace

ChakraGraph read_chakra_graph(const std::filesystem::path& file) {
  note_input(file);
  return in_context(file.string(), [&file] { return read_chakra_stream(file); });
}

}  // namespace hopcast
