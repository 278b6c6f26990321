#pragma once

#include <llvm/Support/MemoryBuffer.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace tilegauge::compiler {

/// A single-threaded context that knows upstream's dialects.
std::unique_ptr<mlir::MLIRContext> makeContext();

/// A copy that is aligned as the resources in bytecode need.
std::unique_ptr<llvm::MemoryBuffer> bufferOf(std::string_view program, const std::string& file);

bool isBytecode(std::string_view contents);

/// Bytecode as it is, or text as UTF-8 with no byte-order mark. Throws Unsupported for text past a limit.
std::string decodeProgram(std::string_view contents, const std::string& file);

/// Parses what `decodeProgram` gave, without verifying it. An op of a text is located at its place in that
/// text, whatever `loc` it carries. Throws InputError, or Unsupported for a dialect that is not here.
mlir::OwningOpRef<mlir::ModuleOp> readModule(const std::string& program, const std::string& file,
                                             mlir::MLIRContext& context);

/// Runs `read`, which reads the program, in a child process, to learn whether MLIR survives it.
/// Throws what `read` throws, and InputError or Unsupported for a crash.
void rehearseReading(const std::string& program, const std::string& file, const std::function<void()>& read);

/// Throws if the bytecode is damaged or past a limit.
void checkBytecode(const std::string& program, const std::string& file);

}  // namespace tilegauge::compiler
