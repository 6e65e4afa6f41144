#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace hopcast {

/// A node of a Chakra trace. The tests encode it from the format's field numbers, and not by the reader's
/// schema.
struct ChakraNode {
  enum Type : std::uint8_t { compute = 4, send, receive, collective };

  std::uint64_t id = 0;
  Type type = compute;
  std::vector<std::uint64_t> after;
  std::uint64_t microseconds = 0;
  std::map<std::string, std::uint64_t> numbers;
  std::string group;
  std::string name = "node";
};

inline std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 128; number >>= 7) {
    bytes += static_cast<char>(number | 128);
  }
  return bytes + static_cast<char>(number);
}

inline std::string proto_field(std::uint64_t field, std::uint64_t number) {
  return varint(field << 3) + varint(number);
}
inline std::string proto_field(std::uint64_t field, const std::string& bytes) {
  return varint(field << 3 | 2) + varint(bytes.size()) + bytes;
}

inline std::string chakra_file(const std::vector<ChakraNode>& nodes) {
  const auto delimited = [](const std::string& message) { return varint(message.size()) + message; };
  std::string file = delimited(proto_field(1, "0.0.4"));
  for (const ChakraNode& node : nodes) {
    std::string after;
    for (const std::uint64_t id : node.after) {
      after += varint(id);
    }
    std::string message = proto_field(1, node.id) + proto_field(2, node.name) + proto_field(3, node.type) +
                          proto_field(5, after) + proto_field(7, node.microseconds);
    for (const auto& [name, number] : node.numbers) {
      message += proto_field(10, proto_field(1, name) + proto_field(9, number));
    }
    if (!node.group.empty()) {
      message += proto_field(10, proto_field(1, "pg_name") + proto_field(29, node.group));
    }
    file += delimited(message);
  }
  return file;
}

}  // namespace hopcast
