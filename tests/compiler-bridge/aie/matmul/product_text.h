#pragma once

#include <cstdint>
#include <string>

namespace tilegauge::compiler {

/// A function of one batch matmul in linalg.
struct ProductText {
  enum class Extra { None, Initial, BiasAlongN, BiasAlongM, Scalar, Residual };

  int64_t batch = 1;
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  std::string type = "bf16";
  bool transposesLeft = false;
  bool transposesRight = false;
  /// Whether all of the batch has one right operand.
  bool sharesRight = false;
  /// Any but `Initial` is added afterwards, and followed by a ReLU.
  Extra extra = Extra::None;
  /// Whether the result has the operands' type.
  bool narrows = false;

  std::string text() const;
};

}  // namespace tilegauge::compiler
