#include "compiler-bridge/host/reply.h"

#include <cstring>
#include <span>

namespace tilegauge::compiler {
namespace {

struct Header {
  ElementType element;
  double rtol;
  double atol;
};

constexpr size_t kFieldsOfValue = 4;

template <typename T>
std::string pack(std::span<const T> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

template <typename T>
std::vector<T> unpack(const std::string& field) {
  std::vector<T> items(field.size() / sizeof(T));
  if (!items.empty()) std::memcpy(items.data(), field.data(), field.size());
  return items;
}

}  // namespace

// The first field is a fault's rule, or empty.
Reply toReply(const std::vector<ReferenceValue>& values) {
  Reply reply(1);
  for (const auto& [tensor, tolerance] : values) {
    const Header header = {tensor.type.element, tolerance.rtol, tolerance.atol};
    reply.push_back(pack<Header>({&header, 1}));
    reply.push_back(pack<int64_t>(tensor.type.shape));
    reply.push_back(pack<std::byte>(tensor.data));
    reply.push_back(tolerance.reason);
  }
  return reply;
}

Reply toReply(const HostFault& fault) {
  Reply reply = {fault.finding().rule, fault.what()};
  appendLocation(reply, fault.where());
  return reply;
}

std::vector<ReferenceValue> fromReply(const Reply& reply) {
  if (!reply[0].empty()) throw HostFault(reply[0], readLocation(reply, 2), reply[1]);
  std::vector<ReferenceValue> values;
  for (size_t at = 1; at < reply.size(); at += kFieldsOfValue) {
    const Header header = unpack<Header>(reply[at]).front();
    values.push_back({{{header.element, unpack<int64_t>(reply[at + 1])}, unpack<std::byte>(reply[at + 2])},
                      {header.rtol, header.atol, reply[at + 3]}});
  }
  return values;
}

}  // namespace tilegauge::compiler
