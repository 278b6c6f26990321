#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <string>
#include <vector>

#include "compiler-bridge/compile.h"
#include "isa/base/error.h"

namespace tilegauge::compiler::test {

template <typename T>
Tensor tensorOf(ElementType element, Shape shape, const std::vector<T>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {{element, std::move(shape)}, {bytes.begin(), bytes.end()}};
}

template <typename T>
std::vector<T> valuesOf(const Tensor& tensor) {
  std::vector<T> values(tensor.data.size() / sizeof(T));
  if (!values.empty()) std::memcpy(values.data(), tensor.data.data(), tensor.data.size());
  return values;
}

/// Adds a buffer under a name of its own, and passes it to the call.
inline std::string pass(Call& call, Buffers& buffers, Buffer buffer) {
  std::string name = "b" + std::to_string(buffers.size());
  buffers.emplace(name, std::move(buffer));
  call.arguments.push_back({Argument::Pointer{name}});
  return name;
}

inline Buffer bufferOf(const Tensor& tensor) {
  return {tensor.type, std::make_shared<const std::vector<std::byte>>(tensor.data)};
}

/// For a function that throws this kind of Error at that line, with those words.
template <typename Kind>
auto refusesAt(uint32_t line, const std::string& words) {
  using testing::Property;
  return testing::Throws<Kind>(testing::AllOf(Property(&Kind::what, testing::HasSubstr(words)),
                                              Property(&Kind::where, testing::Field(&Location::line, line))));
}

}  // namespace tilegauge::compiler::test
