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
/// The bytes by which one alias, written out, may be longer than its whole file.
inline constexpr uint64_t kMaxAliasGrowth = uint64_t{16} << 20;
/// Reading a shape or a number takes time in the square of its length.
inline constexpr uint32_t kMaxTypeRank = 64;
inline constexpr uint32_t kMaxDigits = 4096;

inline constexpr uint64_t kMaxInlinedOps = uint64_t{1} << 22;
inline constexpr uint32_t kMaxCallDepth = 2000;
inline constexpr uint64_t kMaxSparseElements = uint64_t{1} << 28;

std::string describeNestingLimit();
std::string describeOperatorLimit();
std::string describeExpansionLimit();
std::string describeRankLimit();

/// Throws Unsupported where the text passes a limit. Takes linear time and no stack.
void checkTextLimits(std::string_view text, const std::string& file);

/// The same for what was read from bytecode.
void checkNesting(mlir::Operation* root, const std::string& file);

/// Throws Unsupported if inlining the function's calls, or writing out the sparse constants of its module,
/// would pass a limit.
void checkExpansion(mlir::Operation* function);

}  // namespace tilegauge::compiler
