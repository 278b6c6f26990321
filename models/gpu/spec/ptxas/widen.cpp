#include <algorithm>
#include <bit>
#include <map>

#include "models/gpu/spec/ptxas/node.h"

namespace tilegauge::gpu::ptxas {
namespace {

constexpr uint32_t kWidestBytes = 16;
constexpr uint32_t kMostZeros = std::countr_zero(kWidestBytes);

/// The low bits of each register of a routine that are always zero, up to the four that matter.
class Alignment {
 public:
  Alignment(const ptx::Kernel& kernel, const ptx::Routine& routine)
      : zeros_(routine.registers.size(), kMostZeros) {
    for (const ptx::Value& parameter : routine.parameters) lower(parameter, 0);
    if (routine.firstSegment == routine.endSegment) return;
    const uint32_t first = kernel.segments[routine.firstSegment].first;
    const uint32_t end = kernel.segments[routine.endSegment - 1].end;
    constexpr int kRounds = 8;
    for (int round = 0; round < kRounds; ++round) {
      bool changed = false;
      for (uint32_t i = first; i < end; ++i) {
        const ptx::Instruction& instruction = kernel.instructions[i];
        for (const ptx::Value& result : instruction.results) changed |= lower(result, ofResult(instruction));
      }
      if (!changed) return;
    }
    std::ranges::fill(zeros_, 0);
  }

  /// ptxas lays shared memory out itself, so it knows more of a symbol than `.align` says.
  uint32_t of(const ptx::Value& value) const {
    return value.isRegister() ? zeros_[value.id] : std::countr_zero(value.bits | kWidestBytes);
  }

 private:
  bool lower(const ptx::Value& value, uint32_t zeros) {
    if (!value.isRegister() || zeros_[value.id] <= zeros) return false;
    zeros_[value.id] = zeros;
    return true;
  }

  uint32_t ofResult(const ptx::Instruction& instruction) const {
    if (instruction.action != ptx::Action::Compute || instruction.results.size() != 1 ||
        instruction.sources.empty() || ptx::isFloat(instruction.arithmetic.type)) {
      return 0;
    }
    const std::vector<ptx::Value>& in = instruction.sources;
    const std::string& opcode = instruction.statement->opcode;
    if (opcode == "mov" || opcode == "cvta" || opcode == "neg") return of(in[0]);
    if (opcode == "cvt") return ptx::isFloat(instruction.arithmetic.sources[0]) ? 0 : of(in[0]);
    if (in.size() < 2 || instruction.statement->has("hi")) return 0;
    if (opcode == "add" || opcode == "sub" || opcode == "or" || opcode == "xor" || opcode == "selp") {
      return std::min(of(in[0]), of(in[1]));
    }
    if (opcode == "and") return std::max(of(in[0]), of(in[1]));
    if (opcode == "shl")
      return of(in[0]) + (in[1].isRegister() ? 0 : std::min<uint64_t>(in[1].bits, kMostZeros));
    if (opcode == "mul") return of(in[0]) + of(in[1]);
    if (opcode == "mad" && in.size() == 3) return std::min(of(in[0]) + of(in[1]), of(in[2]));
    return 0;
  }

  std::vector<uint8_t> zeros_;
};

/// Loads, or stores, with nothing between them that keeps them apart.
class Run {
 public:
  explicit Run(const Alignment& alignment) : alignment_(alignment) {}

  void add(Node& node) {
    if (node.instruction->action != action_) finish();
    action_ = node.instruction->action;
    const ptx::Value& base = node.instruction->sources[0];
    const uint64_t key = base.isRegister() ? node.address : (uint64_t{1} << 32) + base.id;
    const uint64_t offset = node.instruction->memory.offset + (base.isRegister() ? 0 : base.bits);
    byBase_[key].emplace(offset, &node);
  }

  void finish(Reg base) {
    if (auto entry = byBase_.extract(base)) merge(entry.mapped());
  }

  void finish() {
    for (const auto& [base, accesses] : byBase_) merge(accesses);
    byBase_.clear();
  }

 private:
  using ByOffset = std::map<uint64_t, Node*>;

  void merge(const ByOffset& accesses) {
    for (const auto& [offset, node] : accesses) {
      const ptx::Value& base = node->instruction->sources[0];
      const uint32_t known = base.isRegister() ? 1U << alignment_.of(base) : kWidestBytes;
      for (uint32_t bytes = known; bytes > node->bytes && !node->isRemoved; bytes /= 2) {
        if (offset % bytes == 0) mergeSpan(accesses, offset, bytes);
      }
    }
  }

  void mergeSpan(const ByOffset& accesses, uint64_t offset, uint32_t bytes) const {
    std::vector<Node*> parts;
    for (uint32_t covered = 0; covered < bytes; covered += parts.back()->bytes) {
      const auto found = accesses.find(offset + covered);
      if (found == accesses.end() || found->second->isRemoved || covered + found->second->bytes > bytes)
        return;
      parts.push_back(found->second);
    }
    Node* kept = action_ == ptx::Action::Load ? std::ranges::min(parts) : std::ranges::max(parts);
    for (Node* part : parts) {
      if (part == kept) continue;
      kept->defs.insert(kept->defs.end(), part->defs.begin(), part->defs.end());
      kept->uses.insert(kept->uses.end(), part->uses.begin(), part->uses.end());
      part->isRemoved = true;
    }
    kept->bytes = bytes;
  }

  const Alignment& alignment_;
  ptx::Action action_ = ptx::Action::Load;
  std::map<uint64_t, ByOffset> byBase_;
};

bool canWiden(const Node& node) {
  const ptx::Instruction& instruction = *node.instruction;
  return (instruction.action == ptx::Action::Load || instruction.action == ptx::Action::Store) &&
         instruction.memory.space == ptx::Space::Shared &&
         instruction.memory.semantics == ptx::Semantics::Weak && node.guards.empty() && node.bytes >= 4;
}

bool ordersSharedMemory(const ptx::Instruction& instruction) {
  if (instruction.action == ptx::Action::Fence || instruction.action == ptx::Action::WarpBarrier) return true;
  if (!instruction.accessesMemory()) return instruction.action >= ptx::Action::MultiplyAsync;
  return (instruction.memory.space == ptx::Space::Shared || instruction.memory.space == ptx::Space::Generic);
}

}  // namespace

void widenSharedAccesses(Body& body) {
  for (const ptx::Routine& routine : body.kernel.routines) {
    const Alignment alignment(body.kernel, routine);
    for (uint32_t segment = routine.firstSegment; segment < routine.endSegment; ++segment) {
      Run run(alignment);
      for (Node& node : body.segments[segment]) {
        if (canWiden(node)) {
          run.add(node);
        } else if (ordersSharedMemory(*node.instruction)) {
          run.finish();
        }
        for (Reg reg : Regs(node.defs)) run.finish(reg);
      }
      run.finish();
    }
  }
  body.sweep();
}

}  // namespace tilegauge::gpu::ptxas
