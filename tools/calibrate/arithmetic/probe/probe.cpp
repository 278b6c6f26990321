#include "tools/calibrate/arithmetic/probe/probe.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>
#include <stdexcept>

#include "isa/ptx/arithmetic/table.h"

namespace tilegauge::probe {
namespace {

using ptx::kWarpSize;
using ptx::Type;

constexpr size_t kLop3Table = 3;

struct alignas(32) Register {
  std::array<uint64_t, kWarpSize> storage{};

  /// Bits above a narrow type are set, as they may be in a kernel.
  void set(Type type, uint32_t lane, uint64_t value) {
    const uint32_t bits = bitsOf(type);
    if (bits == 1) {
      storage[0] |= value << lane;
    } else if (bits == 64) {
      storage[lane] = value;
    } else {
      storage[lane / 2] |= ((value | uint64_t{0x5A5AA5} << bits) & UINT32_MAX) << (lane % 2 * 32);
    }
  }

  uint64_t get(Type type, uint32_t lane) const {
    if (type == Type::Pred) return (storage[0] >> lane) & 1;
    return bitsOf(type) == 64 ? storage[lane] : (storage[lane / 2] >> (lane % 2 * 32)) & UINT32_MAX;
  }
};

ptx::Statement parseInstruction(const std::string& instruction) {
  const std::string module = fmt::format(".version 8.7 .target sm_90 .entry k() {{ {}; }}", instruction);
  return ptx::parseModule(module, "probe").functions.at(0).statements.at(0);
}

ptx::AtomicFunction atomicOf(const ptx::Statement& statement, Type type) {
  return ptx::selectAtomic(statement.modifiers.at(1), type,
                           ptx::parseSpace(statement.modifiers.at(0)).value());
}

void addAtomics(std::vector<std::string>& texts) {
  for (const ptx::Space space : {ptx::Space::Global, ptx::Space::Shared}) {
    for (const std::string_view operation :
         {"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"}) {
      for (auto index = static_cast<int>(Type::B16); index <= static_cast<int>(Type::F64); ++index) {
        const auto type = static_cast<Type>(index);
        if (ptx::selectAtomic(operation, type, space) == nullptr) continue;
        const std::string_view name = nameOf(type);
        const bool isHalf = name.find("f16") != std::string_view::npos;
        const bool isVector = isHalf && operation != "add";
        if (isVector && (space == ptx::Space::Shared || bitsOf(type) == 16)) continue;
        texts.push_back(fmt::format("atom.{0}.{1}{2}{3}.{4} {5},{5},{5}{6}", nameOf(space), operation,
                                    isHalf ? ".noftz" : "", isVector ? ".v2" : "",
                                    isVector ? name.substr(0, name.size() - 2) : name, name,
                                    operation == "cas" ? fmt::format(",{}", name) : ""));
      }
    }
  }
}

}  // namespace

Probe::Probe(std::string text) : text_(std::move(text)), instruction_(text_.substr(0, text_.find(' ') + 1)) {
  std::vector<Type> types;
  for (size_t start = instruction_.size(); start < text_.size();) {
    const size_t end = std::min(text_.find_first_of(",|{}", start), text_.size());
    const std::string word = text_.substr(start, end - start);
    if (word.starts_with("0x")) {
      immediate_ = std::stoull(word, nullptr, 16);
      instruction_ += word;
    } else if (!word.empty()) {
      instruction_ += fmt::format("%v{}", types.size());
      types.push_back(ptx::parseType(word).value());
    }
    instruction_ += text_.substr(end, 1);
    start = end + 1;
  }

  const ptx::Statement statement = parseInstruction(instruction_);
  if (statement.opcode == "atom") {
    atomic_ = atomicOf(statement, types.at(0));
  } else {
    arithmetic_ = ptx::selectArithmetic(statement, {"probe"}).value();
  }
  const auto firstSource = types.begin() + std::max<ptrdiff_t>(std::ssize(arithmetic_.results), 1);
  results_.assign(types.begin(), firstSource);
  sources_.assign(firstSource, types.end());
  if (arithmetic_.writesCarry) results_.push_back(Type::Pred);
  if (arithmetic_.readsCarry) sources_.push_back(Type::Pred);
}

Columns Probe::run(const Columns& sources) const {
  const size_t cases = sources.at(0).size();
  Columns results(results_.size(), std::vector<uint64_t>(cases));
  if (atomic_ != nullptr) {
    for (size_t i = 0; i < cases; ++i) {
      results[0][i] = extend(atomic_(sources[0][i], sources[1][i], sources.back()[i]), results_[0]);
    }
    return results;
  }

  Register table;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) table.set(Type::B32, lane, immediate_.value_or(0));
  std::vector<Register> registers(std::max(sources_.size(), results_.size()));
  // Each result overwrites a source, which a lane function must allow.
  std::vector<void*> outputs;
  outputs.reserve(registers.size());
  for (Register& each : registers) outputs.push_back(&each);
  std::vector<const void*> inputs(outputs.begin(), outputs.end());
  if (immediate_) inputs.insert(inputs.begin() + kLop3Table, &table);

  for (size_t first = 0; first < cases; first += kWarpSize) {
    const size_t lanes = std::min<size_t>(kWarpSize, cases - first);
    for (size_t i = 0; i < sources_.size(); ++i) {
      registers[i] = {};
      for (uint32_t lane = 0; lane < lanes; ++lane)
        registers[i].set(sources_[i], lane, sources.at(i)[first + lane]);
    }
    arithmetic_.compute(outputs.data(), inputs.data(), arithmetic_.modifiers);
    for (size_t i = 0; i < results_.size(); ++i) {
      for (uint32_t lane = 0; lane < lanes; ++lane)
        results[i][first + lane] = registers[i].get(results_[i], lane);
    }
  }
  return results;
}

std::vector<std::string> allProbes() {
  std::vector<std::string> texts;
  std::set<std::string> seen;
  const auto add = [&](std::string text) {
    if (seen.insert(text).second) texts.push_back(std::move(text));
  };
  for (const auto& [opcode, forms] : ptx::formTable()) {
    for (const ptx::Form& form : forms) {
      for (const std::string& mnemonic : form.mnemonics()) {
        const std::string text = fmt::format("{} {}", mnemonic, form.operands());
        if (opcode != "lop3") {
          add(text);
          continue;
        }
        for (const char* table : {"0x1B", "0x80", "0x96", "0xCA", "0xE8", "0x6D"}) {
          add(std::string(text).replace(text.rfind("b32"), 3, table));
        }
      }
    }
  }
  addAtomics(texts);
  return texts;
}

uint64_t extend(uint64_t bits, Type type) {
  if (bitsOf(type) >= 32 || !isSigned(type)) return bits;
  const uint64_t sign = uint64_t{1} << (bitsOf(type) - 1);
  return ((bits ^ sign) - sign) & UINT32_MAX;
}

}  // namespace tilegauge::probe
