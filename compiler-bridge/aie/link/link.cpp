#include "compiler-bridge/aie/link/link.h"

#include <fmt/format.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/Parser/Parser.h>

#include "compiler-bridge/aie/link/cascade.h"
#include "compiler-bridge/aie/link/declaration.h"
#include "compiler-bridge/core/lower.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/parsed.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

using mlir::Operation;
using mlir::func::FuncOp;

/// Each source has a context of its own, and text is the way from one to another.
mlir::OwningOpRef<mlir::ModuleOp> copyInto(mlir::MLIRContext* context, const Source& source) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  source.parsed().module.get().print(stream, mlir::OpPrintingFlags().enableDebugInfo().printGenericOpForm());
  auto copy = mlir::parseSourceString<mlir::ModuleOp>(text, context);
  if (!copy) throw std::logic_error("a linked program cannot be read back");
  return copy;
}

class Linker {
 public:
  Linker(Operation* device, const Externals& externals)
      : device_(device), symbols_(device), externals_(externals) {
    for (const Source* source : externals.libraries) {
      libraries_.push_back(copyInto(device->getContext(), *source));
      libraries_.back()->walk([&](FuncOp function) {
        if (!function.isExternal()) definitions_[function.getName().str()].push_back(function);
      });
    }
  }

  /// What a body brings with it is appended to the device, and so is visited too.
  void link() {
    for (auto function : device_->getRegion(0).getOps<FuncOp>()) {
      const aie::KernelSettings settings = settingsOf(function, externals_);
      if (function.isExternal()) {
        define(function, settings);
        function->setAttr(kLinkedAttribute, mlir::UnitAttr::get(function.getContext()));
      }
      if (settings.cycles && !function.isExternal())
        function->setAttr(kCyclesAttribute,
                          mlir::Builder(function).getI64IntegerAttr(static_cast<int64_t>(*settings.cycles)));
    }
  }

 private:
  void define(FuncOp declaration, const aie::KernelSettings& settings) {
    const std::string name = declaration.getName().str();
    auto found = definitions_.find(name);
    if (found == definitions_.end()) found = definitions_.find(aie::withoutDigest(name));
    if (found == definitions_.end()) {
      defineCascadeKernel(declaration, settings.like.empty() ? aie::withoutDigest(name) : settings.like);
      return;
    }
    FuncOp definition = found->second.back();
    const Location where = toLocation(definition.getLoc());
    if (found->second.size() > 1) {
      throw InputError(where, fmt::format("@{} has a body here and at {}; link one of them", found->first,
                                          toString(toLocation(found->second.front().getLoc()))));
    }
    if (definition.getFunctionType() != declaration.getFunctionType()) {
      throw InputError(
          where, fmt::format("@{} is {} where {} is needed, as {} declares it", found->first,
                             printed(definition.getFunctionType()), printed(declaration.getFunctionType()),
                             toString(toLocation(declaration.getLoc()))));
    }
    mlir::IRMapping mapping;
    definition.getBody().cloneInto(&declaration.getBody(), mapping);
    if (const mlir::ArrayAttr attributes = definition.getArgAttrsAttr())
      declaration.setArgAttrsAttr(attributes);
    imported_[definition] = declaration;
    importSymbols(declaration, definition);
  }

  /// Makes the symbols that a copy uses the device's. They may have to be renamed there.
  void importSymbols(Operation* copy, Operation* original) {
    const auto uses = mlir::SymbolTable::getSymbolUses(copy);
    if (!uses) return;
    for (const mlir::SymbolTable::SymbolUse& use : *uses) {
      Operation* used = mlir::SymbolTable::lookupNearestSymbolFrom(original, use.getSymbolRef());
      if (used == nullptr) continue;
      const auto renamed = mlir::FlatSymbolRefAttr::get(mlir::SymbolTable::getSymbolName(import(used)));
      for (const mlir::NamedAttribute attribute : use.getUser()->getAttrDictionary()) {
        if (attribute.getValue() == use.getSymbolRef()) use.getUser()->setAttr(attribute.getName(), renamed);
      }
    }
  }

  Operation* import(Operation* symbol) {
    if (Operation* known = imported_.lookup(symbol)) return known;
    if (auto function = mlir::dyn_cast<FuncOp>(symbol); function && function.isExternal()) {
      auto own = symbols_.lookup<FuncOp>(function.getName());
      if (own && own.getFunctionType() == function.getFunctionType()) return own;
    }
    Operation* copy = symbol->clone();
    symbols_.insert(copy);
    imported_[symbol] = copy;
    importSymbols(copy, symbol);
    return copy;
  }

  Operation* device_;
  mlir::SymbolTable symbols_;
  const Externals& externals_;
  std::vector<mlir::OwningOpRef<mlir::ModuleOp>> libraries_;
  std::map<std::string, std::vector<FuncOp>> definitions_;
  llvm::DenseMap<Operation*, Operation*> imported_;
};

}  // namespace

void linkBodies(Operation* device, const Externals& externals) { Linker(device, externals).link(); }

}  // namespace tilegauge::compiler
