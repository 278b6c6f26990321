#include "compiler-bridge/frontend/limits.h"

#include <fmt/format.h>
#include <mlir/IR/IntegerSet.h>
#include <mlir/IR/Operation.h>
#include <mlir/Interfaces/CallInterfaces.h>

#include <algorithm>
#include <vector>

#include "compiler-bridge/frontend/diagnostics.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {
namespace {

struct Measure {
  uint64_t depth = 0;
  uint64_t parts = 1;
};

/// MLIR keeps `a - b` as `a + b * -1`, so one operator of a text may be two here.
bool isTooLong(mlir::AffineExpr whole) {
  uint32_t operators = 0;
  for (std::vector left = {whole}; !left.empty();) {
    const auto binary = mlir::dyn_cast<mlir::AffineBinaryOpExpr>(left.back());
    left.pop_back();
    if (!binary) continue;
    if (++operators > 2 * kMaxOperators) return true;
    left.insert(left.end(), {binary.getLHS(), binary.getRHS()});
  }
  return false;
}

class NestingMeter {
 public:
  explicit NestingMeter(const std::string& file) : file_(file) {}

  void visit(mlir::Operation& op, uint64_t depth) {
    if (depth > kMaxNesting) throw Unsupported({file_}, describeNestingLimit());
    measure<mlir::Attribute>(op.getAttrDictionary(), 0);
    measure<mlir::Attribute>(mlir::LocationAttr(op.getLoc()), 0);
    for (const mlir::Type type : op.getResultTypes()) measure(type, 0);
    for (mlir::Region& region : op.getRegions()) {
      for (mlir::Block& block : region) {
        for (const mlir::Type type : block.getArgumentTypes()) measure(type, 0);
        for (mlir::Operation& inner : block) visit(inner, depth + 1);
      }
    }
  }

 private:
  void checkOwnSize(mlir::Type type) const {
    const auto array = mlir::dyn_cast<mlir::ShapedType>(type);
    if (array && array.hasRank() && array.getRank() > kMaxTypeRank)
      throw Unsupported({file_}, describeRankLimit());
  }

  void checkOwnSize(mlir::Attribute attribute) const {
    llvm::ArrayRef<mlir::AffineExpr> expressions;
    if (const auto map = mlir::dyn_cast<mlir::AffineMapAttr>(attribute))
      expressions = map.getValue().getResults();
    if (const auto set = mlir::dyn_cast<mlir::IntegerSetAttr>(attribute))
      expressions = set.getValue().getConstraints();
    if (llvm::any_of(expressions, isTooLong)) throw Unsupported({file_}, describeOperatorLimit());
  }

  template <typename Element>
  Measure measure(Element element, uint64_t depth) {
    Measure whole = known_.lookup(element.getAsOpaquePointer());
    if (depth + whole.depth > kMaxNesting) throw Unsupported({file_}, describeNestingLimit());
    if (whole.depth > 0) return whole;
    checkOwnSize(element);

    std::vector<mlir::Attribute> attributes;
    std::vector<mlir::Type> types;
    element.walkImmediateSubElements([&](mlir::Attribute part) { attributes.push_back(part); },
                                     [&](mlir::Type part) { types.push_back(part); });
    const auto add = [&](Measure part) {
      whole = {std::max(whole.depth, part.depth + 1), whole.parts + part.parts};
      if (whole.parts > kMaxExpansion) throw Unsupported({file_}, describeExpansionLimit());
    };
    for (const mlir::Attribute part : attributes) add(measure(part, depth + 1));
    for (const mlir::Type part : types) add(measure(part, depth + 1));
    return known_[element.getAsOpaquePointer()] = whole;
  }

  const std::string& file_;
  llvm::DenseMap<const void*, Measure> known_;
};

/// Counts the ops that functions would have with their calls inlined. A recursive call counts as one.
class InliningMeter {
 public:
  uint64_t measure(mlir::Operation* function, uint32_t depth) {
    if (depth > kMaxCallDepth)
      unsupported(function, fmt::format("calls nest deeper than the limit of {} levels", kMaxCallDepth));
    if (const auto [known, isNew] = sizes_.try_emplace(function, 0); !isNew) return known->second;
    uint64_t ops = 0;
    std::vector<mlir::CallOpInterface> calls;
    function->walk([&](mlir::Operation* op) {
      ++ops;
      if (const auto call = mlir::dyn_cast<mlir::CallOpInterface>(op)) calls.push_back(call);
    });
    for (mlir::CallOpInterface call : calls) {
      if (mlir::Operation* callee = call.resolveCallableInTable(&symbols_)) ops += measure(callee, depth + 1);
      if (ops <= kMaxInlinedOps) continue;
      unsupported(call, fmt::format("with this call inlined, the function has more than the limit of {} ops",
                                    kMaxInlinedOps));
    }
    return sizes_[function] = ops;
  }

 private:
  mlir::SymbolTableCollection symbols_;
  llvm::DenseMap<mlir::Operation*, uint64_t> sizes_;
};

/// In floating point, for a shape may be of any size.
double elementsOf(mlir::ShapedType type) {
  double elements = 1;
  for (const int64_t size : type.getShape()) elements *= static_cast<double>(size);
  return elements;
}

}  // namespace

std::string describeNestingLimit() {
  return fmt::format("the program nests deeper than the limit of {} levels", kMaxNesting);
}

std::string describeOperatorLimit() {
  return fmt::format("an expression has more than the limit of {} operators", kMaxOperators);
}

std::string describeExpansionLimit() {
  return fmt::format("an attribute or type expands to more than the limit of {} parts", kMaxExpansion);
}

std::string describeRankLimit() { return fmt::format("a type's rank is past the limit of {}", kMaxTypeRank); }

void checkNesting(mlir::Operation* root, const std::string& file) { NestingMeter(file).visit(*root, 0); }

void checkExpansion(mlir::Operation* function) {
  InliningMeter().measure(function, 0);
  function->getParentOp()->walk([](mlir::Operation* op) {
    if (op->getNumOperands() != 0) return;
    for (const mlir::NamedAttribute attribute : op->getAttrDictionary()) {
      const auto sparse = mlir::dyn_cast<mlir::SparseElementsAttr>(attribute.getValue());
      if (!sparse || elementsOf(sparse.getType()) <= kMaxSparseElements) continue;
      unsupported(op, fmt::format("a sparse constant stands for more than the limit of {} elements",
                                  kMaxSparseElements));
    }
  });
}

}  // namespace tilegauge::compiler
