#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace mlir {
class Operation;
}

// MLIR recurses over regions, attributes, types and affine expressions, and has no limit of its own.
namespace tilegauge::compiler {

inline constexpr uint32_t kMaxNesting = 256;
/// In one affine expression.
inline constexpr uint32_t kMaxOperators = 1024;
/// The parts of one attribute or type, with its aliases written out.
inline constexpr uint64_t kMaxExpansion = uint64_t{1} << 26;

/// Throws Unsupported where the text passes a limit. Takes linear time and no stack.
void checkTextLimits(std::string_view text, const std::string& file);

/// The same for what was read from bytecode.
void checkNesting(mlir::Operation* root, const std::string& file);

}  // namespace tilegauge::compiler
