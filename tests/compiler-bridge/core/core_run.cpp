#include "tests/compiler-bridge/core/core_run.h"

#include <fmt/format.h>

#include <random>

#include "compiler-bridge/core/lower.h"
#include "compiler-bridge/frontend/parsed.h"
#include "isa/base/element.h"
#include "isa/base/machine_file.h"
#include "models/aie/spec/vliw/timing.h"

namespace tilegauge::compiler::test {
namespace {

using mlir::func::FuncOp;

class Hooks : public CoreHooks {
 public:
  bool bindOutside(mlir::Value value, CoreLowering& lowering) override {
    const auto argument = dyn_cast<mlir::BlockArgument>(value);
    if (!argument) return false;
    for (const mlir::BlockArgument each : argument.getOwner()->getArguments()) {
      const auto type = cast<mlir::MemRefType>(each.getType());
      types.push_back({lowering.layoutOf(type.getElementType()).type.element(), type.getShape().vec()});
      lowering.bindMemory(each, lowering.builder().addMemory(fmt::format("@m{}", each.getArgNumber())));
    }
    return true;
  }

  bool lower(mlir::Operation* op, CoreLowering& lowering) override {
    auto call = dyn_cast<mlir::func::CallOp>(op);
    if (!call || (call.getCallee() != "acquire" && call.getCallee() != "release")) return false;
    const auto opcode =
        call.getCallee() == "acquire" ? core::Opcode::AcquireGreaterEqual : core::Opcode::Release;
    lowering.builder().useLock(opcode, lowering.valueOf(call.getOperand(0)), lowering.builder().constant(1));
    return true;
  }

  std::vector<TensorType> types;
};

std::string completed(std::string text) {
  std::string constants;
  for (int i = 0; i <= 16; ++i) {
    if (text.find(fmt::format("%c{} =", i)) != std::string::npos) continue;
    constants += fmt::format(" %c{0} = arith.constant {0} : index", i);
  }
  text.insert(text.find("{\n", text.find("func.func @f(")) + 1, constants);
  if (text.find("@acquire") != std::string::npos) text += "func.func private @acquire(index)\n";
  if (text.find("@release") != std::string::npos) text += "func.func private @release(index)\n";
  return text;
}

}  // namespace

const aie::Spec& specOf(const std::string& machine) {
  static std::map<std::string, aie::Spec> specs;
  if (!specs.contains(machine)) specs[machine] = aie::readSpec(loadMachine(machine));
  return specs[machine];
}

CoreRun::CoreRun(const std::string& text) : source(completed(text), "p.mlir") {
  if (source.verdict().hasError()) {
    const Finding& first = source.verdict().findings[0];
    throw std::invalid_argument(toString(first.locations[0]) + ": " + first.message);
  }
  mlir::ModuleOp module = *source.parsed().module;
  Hooks hooks;
  program = lowerCore(module.lookupSymbol<FuncOp>("f").getBody(), hooks);
  costs = aie::costsOf(specOf("npu1"), program);
  for (const TensorType& type : hooks.types) memories.push_back({type});
}

void CoreRun::start(const std::vector<Tensor>& contents, bool hasValues, numeric::Rounding rounding) {
  std::vector<bool> kept(memories.size(), hasValues);
  core::keepDecidingMemories(program, kept);
  std::vector<core::Memory> views;
  marks.resize(memories.size());
  for (size_t i = 0; i < memories.size(); ++i) {
    const uint64_t bytes = memories[i].type.bytes();
    memories[i].data = i < contents.size() ? contents[i].data : std::vector<std::byte>(bytes);
    marks[i].assign(bytes, i < contents.size() ? 0 : core::kUnwritten);
    views.push_back(kept[i] ? core::Memory{memories[i].data.data(), marks[i].data(), bytes}
                            : core::Memory{.size = bytes});
  }
  interpreter.emplace(program, costs, views, hasValues, rounding);
  cycles = 0;
  touches.clear();
}

const core::Request& CoreRun::resume(uint64_t budget) {
  const core::Request& request = interpreter->resume(budget);
  cycles += request.cycles;
  touches.insert(touches.end(), request.touches.begin(), request.touches.end());
  return request;
}

const core::Request& CoreRun::finish() {
  while (true) {
    const core::Request& request = resume();
    if (request.kind >= core::Request::Kind::Idle) return request;
    if (interpreter->steps() > 100'000'000) throw std::runtime_error("the program does not end");
  }
}

std::string function(const std::string& arguments, const std::string& body) {
  return fmt::format("func.func @f({}) {{\n{}\nreturn\n}}\n", arguments, body);
}

Tensor randomTensor(const TensorType& type, uint64_t seed) {
  std::mt19937_64 random(seed);
  Tensor tensor{type, std::vector<std::byte>(type.bytes())};
  for (uint64_t i = 0; i < type.elements(); ++i) {
    uint64_t bits = type.element == ElementType::I1 ? random() % 2 : random();
    if (isFloat(type.element)) bits = *bitsOf(type.element, static_cast<Number>(bits % 33) / 4 - 4);
    storeElement(type.element, tensor.data, i, bits);
  }
  return tensor;
}

}  // namespace tilegauge::compiler::test
