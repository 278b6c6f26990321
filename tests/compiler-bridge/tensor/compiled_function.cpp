#include "tests/compiler-bridge/tensor/compiled_function.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "compiler-bridge/reference.h"
#include "isa/base/element.h"

namespace tilegauge::compiler {
namespace {

uint64_t bitsAt(const Tensor& tensor, uint64_t i) {
  uint64_t bits = 0;
  std::memcpy(&bits, tensor.data.data() + i * bytesOf(tensor.type.element), bytesOf(tensor.type.element));
  return bits;
}

void expectClose(const std::string& name, const sim::FinalBuffer& got, const ReferenceValue& want) {
  EXPECT_TRUE(got.unwritten.empty()) << name;
  if (got.tensor.data == want.tensor.data) return;
  const ElementType type = want.tensor.type.element;
  for (uint64_t i = 0; i < want.tensor.type.elements(); ++i) {
    if (!isFloat(type)) {
      ASSERT_EQ(bitsAt(got.tensor, i), bitsAt(want.tensor, i)) << name << " at " << i;
      continue;
    }
    const double ours = numeric::decode(formatOf(type), bitsAt(got.tensor, i));
    const double theirs = numeric::decode(formatOf(type), bitsAt(want.tensor, i));
    if (ours == theirs || (std::isnan(ours) && std::isnan(theirs))) continue;
    ASSERT_NEAR(ours, theirs, want.tolerance.atol + want.tolerance.rtol * std::abs(theirs))
        << name << " at " << i;
  }
}

Buffer::Data bytesFrom(const std::vector<float>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return std::make_shared<std::vector<std::byte>>(bytes.begin(), bytes.end());
}

}  // namespace

CompiledFunction::CompiledFunction(const std::string& text, const Options& options)
    : source_(text, "test.mlir"), choices_(options.choices) {
  if (source_.verdict().hasError()) {
    const Finding& finding = source_.verdict().findings.front();
    throw std::invalid_argument(toString(finding.locations.front()) + ": " + finding.message);
  }
  const auto declare = [&](const std::string& name, Buffer buffer) {
    if (options.aliases.contains(name)) return options.aliases.at(name);
    if (options.values.contains(name)) buffer.contents = bytesFrom(options.values.at(name));
    executable_.buffers.emplace(name, std::move(buffer));
    return name;
  };
  const Entry entry = source_.entry(options.entry, {});
  invocation_.call.entry = entry.name;
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    const std::string name =
        declare(fmt::format("a{}", i), {entry.parameters[i].type, Buffer::Random{i + 1}});
    invocation_.call.arguments.push_back({Argument::Pointer{name}});
  }
  for (const TensorType& type : resultTypes(source_, invocation_.call, executable_.buffers)) {
    invocation_.results.push_back(declare(fmt::format("r{}", invocation_.results.size()), {type}));
  }
}

std::string CompiledFunction::launches() const {
  std::string kinds;
  for (const std::string& name : launchNames()) {
    kinds += (kinds.empty() ? "" : " ") + name.substr(name.find_last_of("0123456789") + 2);
  }
  return kinds;
}

sim::Outcome CompiledFunction::expectHostValues() const {
  const Entry entry = source_.entry(invocation_.call.entry, {});
  std::vector<Tensor> arguments;
  std::vector<std::string> memrefs;
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    const std::string& name = std::get<Argument::Pointer>(invocation_.call.arguments[i].value).buffer;
    arguments.push_back(toTensor(executable_.buffers.at(name)));
    if (entry.parameters[i].kind == Parameter::Kind::Memref) memrefs.push_back(name);
  }
  const Reference reference = runOnHost(source_, entry.name, arguments);

  sim::Outcome outcome = simulate();
  for (const Finding& finding : outcome.verdict.findings)
    ADD_FAILURE() << finding.rule << ": " << finding.message;
  if (!outcome.finished) return outcome;
  for (size_t i = 0; i < invocation_.results.size(); ++i) {
    expectClose(invocation_.results[i], outcome.buffers.at(invocation_.results[i]), reference.results[i]);
  }
  for (size_t i = 0; i < memrefs.size(); ++i) {
    expectClose(memrefs[i], outcome.buffers.at(memrefs[i]), reference.memrefs[i]);
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& name = std::get<Argument::Pointer>(invocation_.call.arguments[i].value).buffer;
    if (entry.parameters[i].kind == Parameter::Kind::Tensor &&
        std::ranges::count(invocation_.results, name) == 0) {
      EXPECT_TRUE(outcome.buffers.at(name).tensor.data == arguments[i].data) << name << " was written";
    }
  }
  return outcome;
}

uint64_t counter(const sim::Outcome& outcome, const std::string& name) {
  uint64_t sum = 0;
  for (const sim::CallOutcome& call : outcome.calls) sum += call.profile.counters.at(name);
  return sum;
}

}  // namespace tilegauge::compiler
