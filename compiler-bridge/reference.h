#pragma once

#include <string>
#include <utility>
#include <vector>

#include "compiler-bridge/source.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {

/// A value passes if |got - want| <= atol + rtol * |want|.
struct Tolerance {
  double rtol = 0;
  double atol = 0;
  /// How it follows from the program: "f32, sums of up to 512 terms".
  std::string reason;
};

struct ReferenceValue {
  Tensor tensor;
  Tolerance tolerance;
};

struct Reference {
  std::vector<ReferenceValue> results;
  /// What each memref argument holds afterwards, in the order of those parameters.
  std::vector<ReferenceValue> memrefs;
};

/// The program did what has no meaning: it went out of bounds, divided by zero, or failed an assertion.
class HostFault : public InputError {
 public:
  HostFault(std::string rule, Location where, const std::string& message)
      : InputError(std::move(where), message), rule_(std::move(rule)) {}

  Finding finding() const { return {rule_, Severity::Error, what(), {where()}}; }

 private:
  std::string rule_;
};

/// Runs a function on this CPU through upstream's lowering and JIT, sharing no pass with the compiler.
/// A scalar argument is a tensor of rank 0. Throws HostFault, InputError or Unsupported; a fault in the
/// program's own code cannot bring the caller down.
Reference runOnHost(const Source& source, const std::string& entry, const std::vector<Tensor>& arguments);

}  // namespace tilegauge::compiler
