#include <cctype>
#include <string>

#include "isa/ptx/lanes.h"
#include "models/gpu/spec/ptxas/node.h"
#include "models/gpu/spec/ptxas/recipe.h"
#include "models/gpu/spec/tensor_rates.h"

namespace tilegauge::gpu::ptxas {
namespace {

using ptx::Action;
using ptx::Operation;

Unit unitOfAction(const ptx::Instruction& instruction) {
  // A call's parameters travel in registers.
  if (instruction.accessesMemory() && instruction.memory.isCallParameter) return Unit::Either;
  switch (instruction.action) {
    case Action::ReadSpecial:
      return static_cast<ptx::SpecialRegister>(instruction.variant) >= ptx::SpecialRegister::Clock
                 ? Unit::Logic
                 : Unit::Constant;
    case Action::Load:
    case Action::LoadMatrix:
    case Action::LoadFragment: return Unit::Load;
    case Action::Store:
    case Action::StoreMatrix:
    case Action::StoreFragment: return Unit::Store;
    case Action::Atomic: return Unit::Atomic;
    case Action::Fence:
    case Action::ProxyFence: return Unit::Fence;
    case Action::Branch:
    case Action::IndexedBranch:
    case Action::Call:
    case Action::Return:
    case Action::Exit:
    case Action::Trap: return Unit::Branch;
    case Action::Barrier: return Unit::Barrier;
    case Action::Sleep: return Unit::Sleep;
    case Action::Shuffle:
    case Action::MoveMatrix:
    case Action::Match:
    case Action::Redux: return Unit::Shuffle;
    case Action::Vote:
    case Action::Elect:
    case Action::ActiveMask: return Unit::Logic;
    case Action::Compute:
    case Action::AddressOf: return Unit::Either;
    case Action::Multiply: return Unit::Tensor;
    case Action::MultiplyAsync:
    case Action::ProductFence:
    case Action::CommitProducts:
    case Action::AwaitProducts:
    case Action::Copy:
    case Action::BulkCopy:
    case Action::TensorCopy:
    case Action::StoreAsync:
    case Action::CommitCopies:
    case Action::AwaitCopies:
    case Action::MBarrier:
    case Action::ArriveCluster:
    case Action::AwaitCluster: return Unit::Async;
    case Action::SetRegisters:
    case Action::WarpBarrier:
    case Action::Hint: break;
  }
  return Unit::Control;
}

void expand(Body& body, const Node& node, std::string_view recipe, Nodes& out) {
  Regs chain = node.uses;
  Regs aside;
  for (char letter : recipe.substr(0, recipe.size() - 1)) {
    Node step{.instruction = node.instruction, .guards = node.guards, .unit = unitOf(letter)};
    const bool isChained = std::isupper(letter) != 0;
    step.uses = isChained ? chain : node.uses;
    if (letter == 'T' && !out.empty() && out.back().unit == Unit::Logic) step.guards = chain;
    // What is off the chain is mostly the other half of the result, which is counted there.
    step.defs = {body.newReg(isChained ? 1 : 0)};
    if (isChained) {
      chain = step.defs;
    } else {
      aside.push_back(step.defs[0]);
    }
    out.push_back(std::move(step));
  }
  Node& last = out.emplace_back(node);
  last.unit = unitOf(recipe.back());
  if (recipe.size() == 1) return;
  last.uses.insert(last.uses.end(), chain.begin(), chain.end());
  // The two halves of a 64-bit move or logic operation do not wait for each other.
  if (recipe.size() > 2) last.uses.insert(last.uses.end(), aside.begin(), aside.end());
}

void countFlop(const Node& node, Work& work) {
  const ptx::Arithmetic& arithmetic = node.instruction->arithmetic;
  if (!ptx::isFloat(arithmetic.type)) return;
  uint32_t flop = 0;
  if (arithmetic.operation == Operation::Add) flop = node.absorbed != nullptr ? 2 : 1;
  if (arithmetic.operation == Operation::Multiply) flop = arithmetic.sources.size() == 3 ? 2 : 1;
  if (arithmetic.operation == Operation::Divide || arithmetic.operation == Operation::SquareRoot) flop = 1;
  if (arithmetic.type == ptx::Type::F32) {
    work.fp32Flop += flop;
  } else if (arithmetic.type == ptx::Type::F64) {
    work.fp64Flop += flop;
  } else {
    work.fp16Flop += flop * ptx::bitsOf(arithmetic.type) / 16;
  }
}

void countMacs(const Spec& spec, const ptx::Instruction& instruction, Work& work) {
  if (instruction.action != Action::Multiply && instruction.action != Action::MultiplyAsync) return;
  const TensorWork tensor = tensorWorkOf(spec, instruction.matrix);
  work.tensorMacs[tensor.rate] += tensor.macs / ptx::kWarpSize;
}

/// From sm_80 on, ptxas computes Volta's `mma` on the f16 and f32 lanes.
bool isEmulated(const Spec& spec, const ptx::Instruction& instruction) {
  return instruction.action == Action::Multiply && instruction.matrix.isQuadPair() &&
         spec.computeCapability >= 80;
}

}  // namespace

std::vector<Work> select(const Spec& spec, Body& body) {
  std::vector<Work> works;
  for (Nodes& nodes : body.segments) {
    Work& work = works.emplace_back();
    Nodes selected;
    selected.reserve(nodes.size());
    for (Node& node : nodes) {
      if (node.instruction->isImplicit && node.instruction->action == Action::Compute) continue;
      if (node.instruction->action == Action::Compute) {
        countFlop(node, work);
        expand(body, node, recipeOf(spec, node), selected);
      } else if (isEmulated(spec, *node.instruction)) {
        const uint32_t macs = node.instruction->matrix.macs() / ptx::kWarpSize;
        work.fp32Flop += 2 * macs;
        expand(body, node, std::string(macs, 'h') + std::string(macs - 1, 'f') + 'F', selected);
      } else {
        countMacs(spec, *node.instruction, work);
        node.unit = unitOfAction(*node.instruction);
        selected.push_back(std::move(node));
      }
    }
    for (const Node& node : selected) {
      work.integer += node.unit == Unit::Logic || node.unit == Unit::Either || node.unit == Unit::Multiply;
      work.special += node.unit == Unit::Special;
    }
    nodes = std::move(selected);
  }
  return works;
}

}  // namespace tilegauge::gpu::ptxas
