// Every function in programs/ goes the whole way: specialised, compiled, simulated, and held against the
// host.
#include <cmath>

#include "compiler-bridge/reference.h"
#include "isa/base/element.h"
#include "isa/base/file.h"
#include "isa/base/machine_file.h"
#include "models/gpu/engine/simulate.h"
#include "tests/compiler-bridge/frontend/calls.h"

namespace tilegauge::compiler::test {
namespace {

constexpr int64_t kSizeOfDynamic = 5;

void expectWithin(const Tensor& got, const ReferenceValue& want) {
  ASSERT_EQ(got.type, want.tensor.type);
  const ElementType type = got.type.element;
  for (uint64_t i = 0; i < got.type.elements(); ++i) {
    const Number ours = valueOf(type, loadElement(type, got.data, i));
    const Number theirs = valueOf(type, loadElement(type, want.tensor.data, i));
    ASSERT_LE(std::abs(ours - theirs), want.tolerance.atol + want.tolerance.rtol * std::abs(theirs))
        << "at " << i;
  }
}

void expectHostValues(const Source& source, const Entry& entry, const gpu::Spec& spec) {
  Executable executable;
  Invocation invocation = {{.entry = entry.name}};
  std::vector<Tensor> arguments;
  std::vector<std::string> memrefs;
  for (auto [kind, type, unranked] : entry.parameters) {
    if (unranked) type.shape = {kDynamicSize, 3};
    std::ranges::replace(type.shape, kDynamicSize, kSizeOfDynamic);
    Buffer buffer = {type, Buffer::Random{arguments.size()}};
    if (kind == Parameter::Kind::Scalar) {
      buffer.contents = Buffer::Fill{*bitsOf(type.element, 3)};
      invocation.call.arguments.push_back({Argument::Scalar{type.element, *bitsOf(type.element, 3)}});
    } else {
      const std::string name = pass(invocation.call, executable.buffers, buffer);
      if (kind == Parameter::Kind::Memref) memrefs.push_back(name);
    }
    arguments.push_back(toTensor(buffer));
  }
  for (const TensorType& type : resultTypes(source, invocation.call, executable.buffers)) {
    invocation.results.push_back("r" + std::to_string(invocation.results.size()));
    executable.buffers[invocation.results.back()] = {type};
  }
  compileForGpu(source, invocation, spec, {}, executable);
  const sim::Outcome outcome = gpu::simulate(spec, executable, {});
  ASSERT_TRUE(outcome.verdict.findings.empty()) << outcome.verdict.findings.front().message;

  const Reference reference = runOnHost(source, entry.name, arguments);
  for (size_t i = 0; i < invocation.results.size(); ++i) {
    expectWithin(outcome.buffers.at(invocation.results[i]).tensor, reference.results[i]);
  }
  for (size_t i = 0; i < memrefs.size(); ++i)
    expectWithin(outcome.buffers.at(memrefs[i]).tensor, reference.memrefs[i]);
}

class Programs : public testing::TestWithParam<std::string> {};

TEST_P(Programs, GiveTheHostsValues) {
  const std::string path =
      TILEGAUGE_SOURCE_DIR "/tests/compiler-bridge/frontend/programs/" + GetParam() + ".mlir";
  const Source source(readFile(path, 1 << 20), path);
  ASSERT_THAT(source.verdict().findings, testing::IsEmpty());
  const gpu::Spec spec = gpu::readSpec(loadMachine("a100"));
  for (const std::string& name : source.entryNames()) {
    SCOPED_TRACE(name);
    EXPECT_NO_THROW(expectHostValues(source, source.entry(name, {}), spec));
  }
}

INSTANTIATE_TEST_SUITE_P(Frontend, Programs,
                         testing::Values("control_flow", "linalg", "tosa_layout", "tosa_quantized",
                                         "tosa_windows"),
                         [](const auto& file) { return file.param; });

}  // namespace
}  // namespace tilegauge::compiler::test
