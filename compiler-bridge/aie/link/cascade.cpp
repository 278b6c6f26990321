#include "compiler-bridge/aie/link/cascade.h"

#include <llvm/Support/Regex.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

#include "compiler-bridge/dialects/aie/array_ops.h"
#include "isa/aie/kernels/library.h"

namespace tilegauge::compiler {
namespace {

using mlir::Value;
using mlir::ValueRange;
namespace arith = mlir::arith;
namespace memref = mlir::memref;
namespace scf = mlir::scf;

/// A product in scalar loops. A is [k][m][r][s], B is [n][k][s][t] and C is [n][m][r][t].
struct CascadeProduct {
  /// m, k and n.
  std::array<int64_t, 3> tiles = {1, 1, 1};
  /// r, s and t.
  std::array<int64_t, 3> tile{};
  bool gets = false;
  bool puts = false;
  /// Otherwise the sum is only passed on.
  bool updatesC = true;
};

std::optional<CascadeProduct> match(const std::string& name, llvm::ArrayRef<mlir::MemRefType> types) {
  llvm::SmallVector<llvm::StringRef> groups;
  CascadeProduct product;
  const std::string number = "([1-9][0-9]?[0-9]?)";
  const std::string sizes = number + "x" + number + "x" + number;
  if (llvm::Regex("^matmul_scalar_(put|get|put_get)_" + sizes + "_" + sizes + "_i32_i32$")
          .match(name, &groups)) {
    for (size_t i = 0; i < 3; ++i) {
      groups[2 + i].getAsInteger(10, product.tiles[i]);
      groups[5 + i].getAsInteger(10, product.tile[i]);
    }
  } else if (llvm::Regex("^matmul_scalar_cascade_(put_only|get_only|put_get)_i16_i(16|32)$")
                 .match(name, &groups)) {
    product.tile =
        aie::productSizes(types[0].getNumElements(), types[1].getNumElements(), types[2].getNumElements())
            .value_or(product.tile);
    product.updatesC = groups[1] == "get_only";
  } else {
    return std::nullopt;
  }
  product.gets = groups[1].contains("get");
  product.puts = groups[1].contains("put");
  for (const auto [type, rows, columns] : {std::tuple{0, 0, 1}, {1, 1, 2}, {2, 0, 2}}) {
    const int64_t elements =
        product.tiles[rows] * product.tile[rows] * product.tiles[columns] * product.tile[columns];
    if (types[type].getNumElements() != elements) return std::nullopt;
  }
  return product;
}

class BodyBuilder {
 public:
  BodyBuilder(mlir::Location location, const CascadeProduct& product)
      : b_(location, location.getContext()), product_(product) {}

  void build(mlir::func::FuncOp function) {
    b_.setInsertionPointToStart(function.addEntryBlock());
    const auto [m, k, n] = product_.tiles;
    const auto [r, s, t] = product_.tile;
    left_ = view(function.getArgument(0), {k, m, r, s});
    right_ = view(function.getArgument(1), {n, k, s, t});
    result_ = view(function.getArgument(2), {n, m, r, t});
    const mlir::SmallVector<Value> zeros(5, index(0));
    const mlir::SmallVector<Value> ones(5, index(1));
    scf::buildLoopNest(b_, b_.getLoc(), zeros, {index(m), index(n), index(k), index(r), index(t)}, ones,
                       [&](mlir::OpBuilder&, mlir::Location, ValueRange at) { element(at); });
    mlir::func::ReturnOp::create(b_);
  }

 private:
  static constexpr int64_t kCascadeWords = 16;

  Value index(int64_t value) { return arith::ConstantIndexOp::create(b_, value); }

  Value view(Value whole, const std::array<int64_t, 4>& shape) {
    const mlir::MemRefType type = mlir::MemRefType::Builder(mlir::cast<mlir::MemRefType>(whole.getType()))
                                      .setShape(shape)
                                      .setLayout({});
    const std::array<int64_t, 4> strides = {shape[1] * shape[2] * shape[3], shape[2] * shape[3], shape[3], 1};
    return memref::ReinterpretCastOp::create(b_, type, whole, int64_t{0}, shape, strides);
  }

  Value load(Value from, ValueRange at) {
    const Value value = memref::LoadOp::create(b_, from, at);
    return value.getType() == b_.getI32Type() ? value : arith::ExtSIOp::create(b_, b_.getI32Type(), value);
  }

  Value isAt(Value position, int64_t wanted) {
    return arith::CmpIOp::create(b_, arith::CmpIPredicate::eq, position, index(wanted));
  }

  /// `at` is the tile's m, n and k, and the row and the column in it.
  void element(ValueRange at) {
    const auto word = mlir::VectorType::get(kCascadeWords, b_.getI32Type());
    Value sum = arith::ConstantIntOp::create(b_, 0, 32);
    auto dot = scf::ForOp::create(b_, index(0), index(product_.tile[1]), index(1), sum);
    b_.setInsertionPointToStart(dot.getBody());
    const Value k = dot.getInductionVar();
    const Value term = arith::MulIOp::create(b_, load(left_, {at[2], at[0], at[3], k}),
                                             load(right_, {at[1], at[2], k, at[4]}));
    scf::YieldOp::create(b_, arith::AddIOp::create(b_, dot.getRegionIterArg(0), term).getResult());
    b_.setInsertionPointAfter(dot);
    sum = dot.getResult(0);

    if (product_.gets) {
      auto first = scf::IfOp::create(b_, sum.getType(), isAt(at[2], 0), /*withElseRegion=*/true);
      b_.setInsertionPointToStart(first.thenBlock());
      const Value got = mlir::vector::ExtractOp::create(b_, aie_ir::GetCascadeOp::create(b_, word), 0);
      scf::YieldOp::create(b_, arith::AddIOp::create(b_, sum, got).getResult());
      b_.setInsertionPointToStart(first.elseBlock());
      scf::YieldOp::create(b_, sum);
      b_.setInsertionPointAfter(first);
      sum = first.getResult(0);
    }
    if (product_.updatesC) {
      const std::array place = {at[1], at[0], at[3], at[4]};
      sum = arith::AddIOp::create(b_, sum, load(result_, place));
      const mlir::Type type = mlir::cast<mlir::MemRefType>(result_.getType()).getElementType();
      memref::StoreOp::create(b_, type == sum.getType() ? sum : arith::TruncIOp::create(b_, type, sum),
                              result_, place);
    }
    if (product_.puts) {
      auto last = scf::IfOp::create(b_, isAt(at[2], product_.tiles[1] - 1), /*withElseRegion=*/false);
      b_.setInsertionPointToStart(last.thenBlock());
      aie_ir::PutCascadeOp::create(b_, mlir::vector::BroadcastOp::create(b_, word, sum));
    }
  }

  mlir::ImplicitLocOpBuilder b_;
  CascadeProduct product_;
  Value left_;
  Value right_;
  Value result_;
};

}  // namespace

void defineCascadeKernel(mlir::func::FuncOp declaration, const std::string& name) {
  mlir::SmallVector<mlir::MemRefType> types;
  for (const mlir::Type parameter : declaration.getArgumentTypes()) {
    const auto type = mlir::dyn_cast<mlir::MemRefType>(parameter);
    if (!type || !type.hasStaticShape() || !type.getLayout().isIdentity()) return;
    if (!type.getElementType().isSignlessInteger(16) && !type.getElementType().isSignlessInteger(32)) return;
    types.push_back(type);
  }
  if (types.size() != 3 || declaration.getNumResults() != 0) return;
  const std::optional<CascadeProduct> product = match(name, types);
  if (!product) return;
  declaration.getContext()
      ->loadDialect<arith::ArithDialect, memref::MemRefDialect, scf::SCFDialect,
                    mlir::vector::VectorDialect>();
  BodyBuilder(declaration.getLoc(), *product).build(declaration);
}

}  // namespace tilegauge::compiler
