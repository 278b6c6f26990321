#pragma once

#include <regex>
#include <span>
#include <stdexcept>

#include "isa/aie/kernels/library.h"
#include "isa/aie/kernels/operand.h"

// What the files that define stock kernels share.
namespace tilegauge::aie::stock {

using Arguments = std::span<const core::ExternalArgument>;

/// Consecutive elements of one argument.
struct Access {
  enum class Kind { Read, Write, Update };

  Kind kind = Kind::Read;
  size_t parameter = 0;
  ElementType type = ElementType::I32;
  int64_t elements = 0;
  int64_t offset = 0;
};

/// What one call does, as far as its scalars say.
struct Plan {
  std::vector<Access> accesses;
  Work work;
};

struct Definition {
  /// What is assumed beyond the declaration.
  std::string assumption;
  std::function<Plan(Arguments)> plan;
  /// Is handed an operand for each access of the plan.
  std::function<void(std::span<const Operand>, Arguments, numeric::Rounding&)> run;
};

/// The name is a stock kernel's, and the declaration is not.
class Misfit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A name that matched an entry of the library.
struct Request {
  /// The groups of the entry's pattern.
  std::smatch groups;
  const Declaration& declaration;
  const KernelSettings& settings;
  const KernelTarget& target;

  /// Throws Misfit unless the parameters are of these kinds: 'm' for a memref and 'i' for an integer.
  void expect(std::string_view kinds) const;
  const TensorType& typeOf(size_t parameter) const { return declaration.parameters.at(parameter).type; }
  /// The type that a group spells. Throws Misfit if it spells none.
  ElementType namedType(size_t group) const;
  /// A memref's size in elements of `type`, which C takes its pointer for. Throws Misfit if it is dynamic.
  int64_t elementsOf(size_t parameter, ElementType type) const;
  /// The integer type of a kernel that is built for one width: that of the settings, or else the memref's.
  ElementType builtType(size_t parameter) const;
  /// The three numbers from a group on.
  std::array<int64_t, 3> sizes(size_t firstGroup) const;
};

struct Entry {
  const char* pattern;
  /// A name that matches, for messages.
  const char* example;
  Definition (*define)(const Request&);
};

std::span<const Entry> productKernels();
std::span<const Entry> loopKernels();

}  // namespace tilegauge::aie::stock
