#include "isa/ptx/kernel/kernel.h"

#include <unordered_map>

#include "isa/base/error.h"
#include "isa/ptx/kernel/decoders.h"
#include "isa/ptx/kernel/segments.h"

namespace tilegauge::ptx {
namespace {

void decodeStatement(RoutineBuilder& builder, const Statement& statement) {
  // clang-format off
  static const std::unordered_map<std::string_view, void (*)(RoutineBuilder&)> decoders = {
      {"ld", decodeLoad}, {"ldu", decodeLoad}, {"st", decodeStore}, {"atom", decodeAtomic}, {"red", decodeAtomic},
      {"membar", decodeFence}, {"fence", decodeFence}, {"cvta", decodeConvertAddress}, {"isspacep", decodeIsSpace},
      {"bra", decodeBranch}, {"brx", decodeIndexedBranch}, {"call", decodeCall},
      {"ret", decodeEnd}, {"exit", decodeEnd}, {"trap", decodeEnd}, {"nanosleep", decodeSleep},
      {"bar", decodeBarrier}, {"barrier", decodeBarrier}, {"shfl", decodeShuffle}, {"vote", decodeVote},
      {"match", decodeMatch}, {"redux", decodeRedux}, {"elect", decodeElect}, {"activemask", decodeActiveMask},
      {"prefetch", decodeHint}, {"prefetchu", decodeHint}, {"applypriority", decodeHint},
      {"createpolicy", decodeHint}, {"pmevent", decodeHint}, {"griddepcontrol", decodeHint},
      {"wmma", decodeMatrix}, {"mma", decodeMatrix}, {"ldmatrix", decodeMatrix}, {"stmatrix", decodeMatrix},
      {"movmatrix", decodeMatrix}, {"wgmma", decodeWarpgroup}, {"setmaxnreg", decodeSetRegisters},
      {"cp", decodeCopy}, {"mbarrier", decodeMBarrier}, {"tensormap", decodeTensorMapEdit},
      {"mapa", decodeMapAddress}, {"getctarank", decodeRankOfAddress},
  };
  // clang-format on
  builder.begin(statement);
  if (const auto found = decoders.find(statement.opcode); found != decoders.end()) {
    found->second(builder);
  } else if (!decodeArithmetic(builder)) {
    if (isOpcode(statement.opcode)) builder.unsupported();
    builder.invalid("PTX has no such instruction");
  }
}

void decodeRoutine(KernelBuilder& kernelBuilder, uint32_t index) {
  Kernel& kernel = kernelBuilder.kernel();
  RoutineBuilder builder(kernelBuilder, index);
  const Function& function = builder.function();
  for (const Variable& variable : function.parameters)
    kernel.routines[index].parameters.push_back(builder.valueOf(variable));
  for (const Variable& variable : function.results)
    kernel.routines[index].results.push_back(builder.valueOf(variable));

  std::vector<uint32_t> startOf;
  for (const Statement& statement : function.statements) {
    startOf.push_back(kernel.instructions.size());
    decodeStatement(builder, statement);
  }
  startOf.push_back(kernel.instructions.size());
  static const Statement fallOffTheEnd = {.opcode = "ret"};
  decodeStatement(builder, fallOffTheEnd);
  kernel.instructions.back().isImplicit = true;

  for (size_t i = startOf.front(); i < kernel.instructions.size(); ++i) {
    for (uint32_t& target : kernel.instructions[i].targets) target = startOf[target];
  }
  kernel.routines[index].registers = builder.registers();
  splitIntoSegments(kernel, index, startOf.front());
}

}  // namespace

const Variable& reservedShared() {
  static const Variable variable = {
      .name = "reserved_smem", .space = Space::Shared, .bytes = 512, .alignment = 128};
  return variable;
}

uint64_t Kernel::staticSharedBytes() const {
  uint64_t bytes = 0;
  for (const Symbol& symbol : symbols) {
    if (symbol.kind != Symbol::Kind::Shared || isDynamicShared(*symbol.variable) ||
        symbol.variable == &reservedShared())
      continue;
    const uint64_t alignment = symbol.variable->alignment;
    bytes = (bytes + alignment - 1) / alignment * alignment + symbol.variable->bytes;
  }
  return bytes;
}

Kernel decodeKernel(const Module& module, const Function& entry) {
  if (!entry.hasBody)
    throw InputError(module.locate(entry.position), "'" + entry.name + "' is declared but has no body");
  KernelBuilder builder(module);
  builder.routineOf(entry);
  // With room for implicit ones, as growing would move them all.
  builder.kernel().instructions.reserve(entry.statements.size() + entry.statements.size() / 8 + 1);
  for (uint32_t index = 0; index < builder.kernel().routines.size(); ++index) decodeRoutine(builder, index);
  return std::move(builder.kernel());
}

}  // namespace tilegauge::ptx
