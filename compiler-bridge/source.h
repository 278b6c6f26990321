#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "isa/base/finding.h"
#include "isa/base/tensor.h"

// The headers at the top of this folder are its interface. They include nothing of MLIR.
namespace tilegauge::compiler {

struct Parameter {
  enum class Kind { Tensor, Memref, Scalar };

  Kind kind = Kind::Tensor;
  /// Sizes may be kDynamicSize. Signless integers are the signed types, and `index` is I64.
  TensorType type;
  /// `tensor<*xf32>`: any shape fits, and `type.shape` is empty.
  bool unranked = false;
};

/// Something in a program that a workload can call.
struct Entry {
  /// A `Sequence` is an AIE design's runtime sequence, or the control code of an `amdaie` program.
  enum class Kind { Function, Kernel, Sequence };

  std::string name;
  Kind kind = Kind::Function;
  std::vector<Parameter> parameters;
  std::vector<Parameter> results;
  Location location;
};

/// A parsed MLIR program.
class Source {
 public:
  /// Reads text or bytecode. Throws InputError if it is empty or does not parse, and Unsupported past a
  /// limit.
  Source(std::string_view contents, const std::string& file);
  Source(Source&&) noexcept;
  Source& operator=(Source&&) noexcept;
  ~Source();

  /// `invalid-ir` errors, and lint warnings. Nothing else may be asked of a program with an error.
  const Verdict& verdict() const;

  /// The entry of that name or, for an empty name, the one candidate. Throws InputError at `call`, listing
  /// the entries, if there is none or several; and Unsupported for a signature that no workload can describe.
  Entry entry(const std::string& name, const Location& call) const;

  /// The names of all that can be called.
  std::vector<std::string> entryNames() const;

  /// Defined in frontend/parsed.h.
  struct Parsed;
  const Parsed& parsed() const { return *parsed_; }

 private:
  std::unique_ptr<Parsed> parsed_;
};

}  // namespace tilegauge::compiler
