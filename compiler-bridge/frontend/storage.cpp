#include "compiler-bridge/frontend/storage.h"

#include <fmt/format.h>
#include <mlir/Dialect/Quant/IR/Quant.h>
#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/AttrTypeSubElements.h>
#include <mlir/IR/DialectResourceBlobManager.h>

#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/frontend/passes.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

mlir::DenseElementsAttr toDense(mlir::DenseResourceElementsAttr resource, mlir::Operation* op) {
  const mlir::ShapedType type = resource.getType();
  const mlir::Type element = type.getElementType();
  if (!element.isIntOrIndexOrFloat())
    unsupported(op, "a resource of " + printed(element) + " is not supported");
  const size_t width = element.isIndex() ? 8 : llvm::divideCeil(element.getIntOrFloatBitWidth(), 8);
  const llvm::ArrayRef<char> data = resource.getData();
  if (data.size() != width * type.getNumElements()) {
    throw InputError(
        toLocation(op->getLoc()),
        fmt::format("the file holds {} bytes of the resource '{}', where {} needs {}", data.size(),
                    resource.getRawHandle().getKey().str(), printed(type), width * type.getNumElements()));
  }
  if (!element.isInteger(1)) return mlir::DenseElementsAttr::getFromRawBuffer(type, data);
  return mlir::DenseElementsAttr::get(type, llvm::SmallVector<bool>(data.begin(), data.end()));
}

/// Maps every type under `root`, and drops the casts that then do nothing.
void relabel(mlir::Operation* root, const std::function<mlir::Type(mlir::Type)>& map) {
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([&](mlir::Type type) -> std::optional<mlir::Type> { return map(type); });
  replacer.addReplacement([&](mlir::DenseIntElementsAttr values) -> std::optional<mlir::Attribute> {
    return values.bitcast(map(values.getElementType()));
  });
  replacer.addReplacement([&](mlir::IntegerAttr value) -> std::optional<mlir::Attribute> {
    return mlir::IntegerAttr::get(map(value.getType()), value.getValue());
  });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  root->walk([](mlir::Operation* op) {
    if (!mlir::isa<mlir::UnrealizedConversionCastOp, mlir::quant::StorageCastOp>(op)) return;
    if (!llvm::equal(op->getOperandTypes(), op->getResultTypes())) return;
    op->replaceAllUsesWith(op->getOperands());
    op->erase();
  });
}

}  // namespace

void inlineResources(mlir::Operation* root) {
  std::vector<std::pair<mlir::Operation*, mlir::NamedAttribute>> resources;
  root->walk([&](mlir::Operation* op) {
    for (const mlir::NamedAttribute attribute : op->getAttrs()) {
      if (mlir::isa<mlir::DenseResourceElementsAttr>(attribute.getValue()))
        resources.emplace_back(op, attribute);
    }
  });
  for (const auto& [op, attribute] : resources) {
    op->setAttr(attribute.getName(),
                toDense(mlir::cast<mlir::DenseResourceElementsAttr>(attribute.getValue()), op));
  }
}

void stripQuantization(mlir::ModuleOp module) {
  if (!module.getContext()->getLoadedDialect<mlir::quant::QuantDialect>()) return;
  runPipeline(module, "func.func(lower-quant-ops)");
  relabel(module, [](mlir::Type type) {
    const auto quantized = mlir::dyn_cast<mlir::quant::QuantizedType>(type);
    return quantized ? quantized.getStorageType() : type;
  });
}

void stripSigns(mlir::Operation* root) {
  relabel(root, [](mlir::Type type) -> mlir::Type {
    return type.isInteger() ? mlir::IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth()) : type;
  });
}

}  // namespace tilegauge::compiler
