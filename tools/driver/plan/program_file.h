#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "compiler-bridge/source.h"

namespace tilegauge::driver {

inline constexpr uint64_t kMaxProgramBytes = uint64_t{1} << 30;

/// The limit for a workload or a program, as far as its name tells.
uint64_t mostBytesOf(const std::string& file);

enum class Language { Workload, Mlir, Ptx };

/// By the name where that says, and otherwise by the contents. Throws InputError for a file that is none.
Language languageOf(const std::string& file, const std::string& bytes);

/// PTX is kept as text, so that it never pays for starting MLIR.
struct ProgramFile {
  std::string file;
  std::string ptx;
  std::optional<compiler::Source> mlir;
};

/// From the first character that is neither blank nor in a comment.
std::string_view withoutLeadingComments(std::string_view text);

ProgramFile openProgram(const std::string& file, std::string bytes);

}  // namespace tilegauge::driver
