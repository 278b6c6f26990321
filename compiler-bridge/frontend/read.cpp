#include "compiler-bridge/frontend/read.h"

#include <fmt/format.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/AsmParser/AsmParserState.h>
#include <mlir/Bytecode/BytecodeReader.h>

#include <array>

#include "compiler-bridge/dialects/aie/dialect.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/isolate.h"
#include "compiler-bridge/frontend/limits.h"
#include "compiler-bridge/frontend/normalize_design.h"
#include "compiler-bridge/frontend/passes.h"
#include "isa/base/text.h"

namespace tilegauge::compiler {
namespace {

constexpr unsigned kSecondsToRead = 60;
/// Damaged bytecode can claim any count of things.
constexpr uint64_t kBytesToRead = uint64_t{1} << 30;
constexpr uint64_t kBytesToReadAByte = 256;

/// Other projects' dialects whose names are one slip of the finger from one of upstream's.
constexpr std::array<llvm::StringRef, 7> kNoMisspelling = {"tpu", "npu", "tf", "cc", "sdy", "xla", "hal"};

[[noreturn]] void refuseDialect(llvm::StringRef dialect, const Location& where, mlir::MLIRContext& context) {
  if (!llvm::is_contained(kNoMisspelling, dialect)) {
    for (const llvm::StringRef known : context.getAvailableDialects()) {
      if (known.edit_distance(dialect) != 1) continue;
      throw InputError(
          where, fmt::format("there is no dialect '{}'; did you mean '{}'?", dialect.str(), known.str()));
    }
  }
  throw Unsupported(where,
                    fmt::format("the dialect '{}' is not supported; programs are written in upstream "
                                "MLIR's, such as tosa, linalg and gpu, or in aie, aiex, amdaie, tile and ipu",
                                dialect.str()));
}

/// These dialects are declared here, and those of their own projects have more and keep growing.
void refuseIfUndeclared(llvm::StringRef kind, llvm::StringRef name, const Location& where,
                        mlir::MLIRContext& context) {
  const llvm::StringRef dialect = name.split('.').first;
  if (!llvm::is_contained({"aie", "aiex", "amdaie", "hal", "mosaic_gpu"}, dialect)) return;
  std::string message = fmt::format("the {} '{}' is not supported", kind.str(), name.str());
  for (const mlir::RegisteredOperationName known : context.getRegisteredOperationsByDialect(dialect)) {
    if (known.getStringRef().edit_distance(name, true, 2) > 2) continue;
    throw Unsupported(where, fmt::format("{}; did you mean '{}'?", message, known.getStringRef().str()));
  }
  throw Unsupported(where, message);
}

[[noreturn]] void refuseUnreadable(const Diagnostics& diagnostics, const std::string& file, bool bytecode,
                                   mlir::MLIRContext& context) {
  Diagnostics::Message error = {{}, "it does not parse"};
  if (!diagnostics.errors().empty()) error = diagnostics.errors().front();
  if (bytecode || error.location.file != file) error.location = {file};

  llvm::SmallVector<llvm::StringRef> match;
  const llvm::Regex unknownDialect(
      "[Dd]ialect [`']([A-Za-z0-9_]+)' (not found|is unknown|does not implement)");
  if (unknownDialect.match(error.text, &match) && !context.getLoadedDialect(match[1])) {
    refuseDialect(match[1], error.location, context);
  }
  if (llvm::Regex("custom op '([^']+)' is unknown").match(error.text, &match)) {
    refuseIfUndeclared("op", match[1], error.location, context);
  }
  if (llvm::Regex("unknown +(attribute|type) `([^`]*)` in dialect `([^`]+)`").match(error.text, &match)) {
    refuseIfUndeclared(match[1], (match[3] + "." + match[2]).str(), error.location, context);
  }
  if (llvm::Regex("dialect 'aiex' provides no (attribute|type) parsing hook").match(error.text, &match)) {
    throw Unsupported(error.location, fmt::format("the {}s of 'aiex' are not supported", match[1].str()));
  }
  throw InputError(error.location, bytecode ? "the bytecode cannot be read: " + error.text : error.text);
}

mlir::LogicalResult parseText(const std::string& text, const std::string& file, mlir::Block& block,
                              const mlir::ParserConfig& config) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, file), {});
  if (text.find("loc") == std::string::npos) return mlir::parseAsmSourceFile(sources, &block, config);

  mlir::AsmParserState state;
  if (mlir::failed(mlir::parseAsmSourceFile(sources, &block, config, &state))) return mlir::failure();
  for (const auto& definition : state.getOpDefs()) {
    const auto [line, column] = sources.getLineAndColumn(definition.loc.Start);
    definition.op->setLoc(mlir::FileLineColLoc::get(config.getContext(), file, line, column));
  }
  return mlir::success();
}

mlir::LogicalResult parseBytecode(const std::string& bytecode, const std::string& file, mlir::Block& block,
                                  const mlir::ParserConfig& config) {
  const auto aligned = bufferOf(bytecode, file);
  if (mlir::failed(mlir::readBytecodeFile(*aligned, &block, config))) return mlir::failure();
  for (mlir::Operation& op : block) checkNesting(&op, file);
  return mlir::success();
}

void parse(const std::string& program, const std::string& file, mlir::Block& block,
           mlir::MLIRContext& context) {
  const Diagnostics diagnostics(&context);
  const mlir::ParserConfig config(&context, /*verifyAfterParse=*/false);
  const bool bytecode = isBytecode(program);
  if (mlir::failed((bytecode ? parseBytecode : parseText)(program, file, block, config))) {
    refuseUnreadable(diagnostics, file, bytecode, context);
  }
}

mlir::OwningOpRef<mlir::ModuleOp> asModule(mlir::Block& block, mlir::Location location) {
  if (llvm::hasSingleElement(block) && mlir::isa<mlir::ModuleOp>(block.front())) {
    auto module = mlir::cast<mlir::ModuleOp>(block.front());
    module->remove();
    return module;
  }
  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(location);
  module->getBody()->getOperations().splice(module->getBody()->end(), block.getOperations());
  return module;
}

/// An op with no place in any file takes its parent's, so that every message names a file.
void locateAll(mlir::ModuleOp module, mlir::Location file) {
  module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (op->getLoc()->findInstanceOf<mlir::FileLineColRange>()) return;
    op->setLoc(op->getParentOp() ? op->getParentOp()->getLoc() : file);
  });
}

void refuseUnknownOps(mlir::ModuleOp module) {
  mlir::Operation* unknown = nullptr;
  module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (!unknown && !op->isRegistered() && !aie_ir::isTraceSetting(op)) unknown = op;
  });
  if (!unknown) return;
  const Location where = toLocation(unknown->getLoc());
  const llvm::StringRef name = unknown->getName().getStringRef();
  if (name.contains('.') && !unknown->getDialect()) {
    refuseDialect(unknown->getName().getDialectNamespace(), where, *module.getContext());
  }
  refuseIfUndeclared("op", name, where, *module.getContext());
  throw InputError(where, fmt::format("there is no op '{}'", name.str()));
}

}  // namespace

std::unique_ptr<mlir::MLIRContext> makeContext() {
  mlir::DialectRegistry registry;
  registerDialects(registry);
  auto context = std::make_unique<mlir::MLIRContext>(registry, mlir::MLIRContext::Threading::DISABLED);
  // Other tools leave attributes of their own on ops that are otherwise upstream's.
  context->allowUnregisteredDialects();
  context->printOpOnDiagnostic(false);
  return context;
}

std::unique_ptr<llvm::MemoryBuffer> bufferOf(std::string_view program, const std::string& file) {
  auto buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(program.size(), file, llvm::Align(4096));
  llvm::copy(program, buffer->getBufferStart());
  return buffer;
}

bool isBytecode(std::string_view contents) { return mlir::isBytecode(llvm::MemoryBufferRef(contents, "")); }

std::string decodeProgram(std::string_view contents, const std::string& file) {
  if (isBytecode(contents)) return std::string(contents);
  std::string text = decodeText(std::string(contents), file);
  checkTextLimits(text, file);
  return text;
}

mlir::OwningOpRef<mlir::ModuleOp> readModule(const std::string& program, const std::string& file,
                                             mlir::MLIRContext& context) {
  mlir::Block block;
  parse(program, file, block, context);
  const mlir::Location wholeFile = mlir::FileLineColLoc::get(&context, file, 0, 0);
  auto module = asModule(block, wholeFile);
  locateAll(*module, wholeFile);
  renameSequences(*module);
  refuseUnknownOps(*module);
  return module;
}

void rehearseReading(const std::string& program, const std::string& file, const std::function<void()>& read) {
  try {
    runIsolated({{file}, "MLIR's reader", kSecondsToRead, kBytesToRead + kBytesToReadAByte * program.size()},
                [&] {
                  read();
                  return Reply();
                });
  } catch (const Crashed& crash) {
    if (!isBytecode(program)) throw;
    throw InputError(crash.where(), std::string("the bytecode is damaged: ") + crash.what());
  }
}

void checkBytecode(const std::string& program, const std::string& file) {
  rehearseReading(program, file, [&] {
    const auto context = makeContext();
    mlir::Block block;
    parse(program, file, block, *context);
  });
}

}  // namespace tilegauge::compiler
