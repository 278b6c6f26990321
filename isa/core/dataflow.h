#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "isa/core/program.h"

namespace tilegauge::core {

/// Which instructions read and write which values. A value goes by its first register.
class Dataflow {
 public:
  /// One access of an instruction.
  struct Use {
    /// An index into `Program::accesses`.
    uint32_t access = 0;
    bool isWrite = false;
    /// The numbers of those that it can reach.
    std::vector<uint32_t> memories;
  };
  struct Node {
    const Instruction* instruction = nullptr;
    uint32_t block = 0;
    /// What it reads to find its place in memory, and all else.
    std::vector<Register> addresses;
    std::vector<Register> inputs;
    std::vector<Use> uses;

    std::vector<Register> reads() const;
  };

  explicit Dataflow(const Program& program);

  /// In the order of the program.
  std::span<const Node> nodes() const { return nodes_; }
  /// Those of the blocks from `begin` up to `end`.
  std::span<const Node> nodes(uint32_t begin, uint32_t end) const;
  /// None for a constant.
  std::span<const Node* const> writersOf(Register value) const;
  /// Adds all that the marked values are computed from, with the addresses of loads.
  void close(std::vector<bool>& values) const;

 private:
  Node nodeOf(const Instruction& instruction, uint32_t block) const;
  std::vector<uint32_t> memoriesIn(Register holder) const;

  const Program& program_;
  std::vector<Node> nodes_;
  std::vector<size_t> blockStarts_;
  /// By the value that they write.
  std::vector<const Node*> writers_;
};

/// Whether it does nothing but write its result.
bool isPure(const Program& program, const Instruction& instruction);

}  // namespace tilegauge::core
