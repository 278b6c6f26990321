#include "compiler-bridge/aie/tiling/contraction.h"

#include "compiler-bridge/aie/matmul/matmul.h"
#include "compiler-bridge/aie/tiling/factors.h"
#include "compiler-bridge/aie/tiling/run_nest.h"

namespace tilegauge::compiler {
namespace {

/// The matrix unit's pipeline spreads only m and n, so many smaller products than this are quicker as loops.
constexpr int64_t kSmallestInBatch = 256;

/// The batch, the rows and the columns.
using Groups = std::array<const LoopGroup*, 3>;
using Sides = std::array<int64_t, 3>;
/// The code of one element of a matrix, at a point of the op's loops.
using Producer = std::function<Value(ElementCode&, const Indices& point, const Guard&)>;

Value convert(Builder& b, Value value, Type type) {
  if (!type.isFloat() || value.getType() == type) return b.resize(value, type);
  if (bitsOf(value.getType()) < bitsOf(type)) return arith::ExtFOp::create(b, type, value);
  return arith::TruncFOp::create(b, type, value);
}

Extents extentsOf(const Groups& groups) { return llvm::map_to_vector(groups, std::mem_fn(&LoopGroup::size)); }

/// If the position is linear in the three unknowns.
std::optional<Matrix> matrixAt(Place place, const Index& position, const Indices& at) {
  const Sides strides{position.factorOf(at[0]), position.factorOf(at[1]), position.factorOf(at[2])};
  const Index first = position - at[0] * strides[0] - at[1] * strides[1] - at[2] * strides[2];
  if (!first.terms().empty() || std::ranges::min(strides) < 0) return std::nullopt;
  place = {place.buffer, place.offset + first.constant(), place.size - first.constant(),
           storageOf(place.element)};
  return Matrix{place, strides[0], strides[1], strides[2]};
}

/// Whether the code is plain arithmetic on elements of matrices, which may run on padding too.
bool canFuse(ElementCode& code) {
  const auto isPlain = [](Block* block) {
    return !block || llvm::none_of(*block, [](Operation& op) {
      return dividesIntegers(&op) || op.getNumRegions() > 0;
    });
  };
  const auto isUnused = [](const Index& unknown) {
    return llvm::all_of(variablesOf(unknown), std::mem_fn(&Value::use_empty));
  };
  return isPlain(code.start()) && isPlain(code.finish()) && llvm::all_of(code.at(), isUnused) &&
         llvm::all_of(code.accesses(), [&](const auto& access) {
           return matrixAt(access.place, access.position, code.at()).has_value();
         });
}

Value replay(ElementCode& code, Block* block, Builder& b, ValueRange arguments, ValueRange extras) {
  mlir::IRMapping values;
  values.map(block->getArguments(), arguments);
  for (Operation& op : block->without_terminator()) {
    if (const auto access = code.accessOf(&op)) {
      values.map(op.getResult(0), b.reinterpret(extras[*access], op.getResult(0).getType()));
    } else {
      b.clone(op, values);
    }
  }
  return values.lookup(block->getTerminator()->getOperand(0));
}

class ProductLowering {
 public:
  ProductLowering(Array& array, Members& members, const Contraction& contraction, const Factors& factors)
      : array_(array),
        members_(members),
        op_(contraction.op),
        factors_(factors),
        root_(op_->getResult(0)),
        operands_{{{&contraction.batch, &contraction.sides[0].loops, &contraction.k},
                   {&contraction.batch, &contraction.k, &contraction.sides[1].loops}}},
        outputs_{&contraction.batch, &contraction.sides[0].loops, &contraction.sides[1].loops},
        product_{contraction.batch.size(), outputs_[1]->size(), outputs_[2]->size(), contraction.k.size()} {}

  void run(Value target, const Choices& choices, const Location& call) {
    if (!fuse(target, /*withInitial=*/true)) {
      target = root_;
      if (!fuse(target, /*withInitial=*/true)) fuse(target, /*withInitial=*/false);
    }
    const Place place = members_.placeFor(target);
    describe(place);
    const std::optional<ProductPlan> plan = planProduct(product_, array_.spec(), choices, call);
    if (!plan) return;
    for (const auto [number, sides] : llvm::enumerate(plan->copies)) {
      if (sides) standIn(number, *sides);
    }
    const std::string name = array_.nameFor("product");
    array_.add(
        name, buildProduct(product_, *plan, name, op_.getLoc(), array_.spec(), array_.placement().buffers()));
    if (plan->copies[Product::kResult]) copyResult(place);
    members_.markStored(target);
  }

 private:
  Indices pointOf(const Groups& groups, const Indices& at) const {
    Indices point(op_.getNumLoops());
    for (const auto& [group, coordinate] : llvm::zip_equal(groups, at)) group->place(coordinate, point);
    return point;
  }

  mlir::AffineMap outputMap() const { return op_.getIndexingMapMatchingResult(op_->getOpResult(0)); }
  Index positionOf(const Indices& at) const {
    return linearize(applyMap(outputMap(), pointOf(outputs_, at)), shapeOf(root_));
  }

  Value initialAt(ElementCode& code, const Indices& point, const Guard& guard = {}) const {
    return convert(code.builder(), code.elements().initial(op_, point, guard).front(), factors_.sum);
  }

  /// Without the initial values, they are the last extra, which has yet to be made.
  bool fuse(Value target, bool withInitial) {
    Nest nest{op_.getLoc(), "", extentsOf(outputs_)};
    nest.start = [&](ElementCode& code, const Indices& at) {
      return Values{withInitial ? initialAt(code, pointOf(outputs_, at)) : code.builder().zero(factors_.sum)};
    };
    nest.step = [](ElementCode&, const Indices&, const Indices&, ValueRange state) { return Values(state); };
    nest.finish = [&](ElementCode& code, const Indices& at, ValueRange state) {
      code.hold(root_, convert(code.builder(), state.front(), elementOf(root_)));
      return code.builder().reinterpret(members_.elementAt(code, target, positionOf(at)),
                                        storageOf(elementOf(target)));
    };
    code_.emplace(nest, array_.stored(), array_.placement());
    makesInitial_ = !withInitial;
    return code_->start() && canFuse(*code_);
  }

  Producer operandOf(size_t side) const {
    return [=, this](ElementCode& code, const Indices& point, const Guard& guard) {
      const Value element = code.elements().inPayload(op_, point, {}, factors_.values[side], guard).front();
      return convert(code.builder(), element, factors_.type);
    };
  }

  Matrix unmade(Type element) const { return {{"", 0, 0, element}, 1, 1, 1}; }

  Matrix operandAsItLies(size_t side) {
    const auto element = [&](ElementCode& code, const Indices& at, ValueRange) {
      return operandOf(side)(code, pointOf(operands_[side], at), {});
    };
    ElementCode code({op_.getLoc(), "", extentsOf(operands_[side]), element}, array_.stored(),
                     array_.placement());
    const bool isLoad = code.accesses().size() == 1 && code.finish()->getOperations().size() == 2;
    const auto matrix =
        isLoad ? matrixAt(code.accesses()[0].place, code.accesses()[0].position, code.at()) : std::nullopt;
    return matrix.value_or(unmade(factors_.type));
  }

  void describe(const Place& result) {
    std::vector<Matrix>& matrices = product_.matrices;
    matrices = {operandAsItLies(0), operandAsItLies(1), unmade(storageOf(result.element))};
    for (const ElementCode::Access& access : code_->accesses())
      matrices.push_back(*matrixAt(access.place, access.position, code_->at()));
    if (makesInitial_) matrices.push_back(unmade(factors_.sum));
    const auto isRead = [&](const Matrix& matrix) {
      return wordsAround(matrix.place).overlaps(wordsAround(result));
    };
    const auto direct = matrixAt(result, positionOf(code_->at()), code_->at());
    if (direct && array_.ownsItsWords(result) && llvm::none_of(matrices, isRead))
      matrices[Product::kResult] = *direct;

    product_.isUnsigned = factors_.isUnsigned;
    product_.start = [this](Builder& b, ValueRange extras) {
      return makesInitial_ ? extras.back() : replay(*code_, code_->start(), b, {}, extras);
    };
    if (code_->finish()->getOperations().size() == 1) return;
    product_.finish = [this](Builder& b, Value sum, ValueRange extras) {
      return replay(*code_, code_->finish(), b, sum, extras);
    };
  }

  Producer producerOf(size_t number, const Groups& groups) const {
    if (number < Product::kResult) return operandOf(number);
    const Matrix matrix = product_.matrices[number];
    if (matrix.place.buffer.empty()) return std::bind_front(&ProductLowering::initialAt, this);
    return [=](ElementCode& code, const Indices& point, const Guard&) {
      const Index position = groups[0]->positionOf(point) * matrix.batchStride +
                             groups[1]->positionOf(point) * matrix.rowStride +
                             groups[2]->positionOf(point) * matrix.columnStride;
      return code.load(matrix.place, position, matrix.place.element);
    };
  }

  /// A group keeps its own loops unless it is padded, because tiles of those have the smaller windows.
  void make(const Place& place, const Groups& groups, const Sides& sides, const Producer& producer) {
    std::array<Extents, 3> shapes;
    Extents shape;
    for (const auto [group, side, own] : llvm::zip_equal(groups, sides, shapes)) {
      own = side == group->size() ? Extents(group->extents()) : Extents{side};
      llvm::append_range(shape, own);
    }
    const auto element = [&](ElementCode& code, ArrayRef<Index> at, ValueRange) {
      Indices positions;
      Guard inside;
      for (const auto& [group, own] : llvm::zip_equal(groups, shapes)) {
        positions.push_back(linearize(at.take_front(own.size()), own));
        at = at.drop_front(own.size());
        inside = inside.within(positions.back(), 0, group->size());
      }
      const Value value = producer(code, pointOf(groups, positions), inside);
      return code.builder().select(inside, value, code.builder().zero(value.getType()));
    };
    runNest(array_, {op_.getLoc(), "pack", shape, element}, place);
  }

  void standIn(size_t number, const Sides& sides) {
    Matrix& matrix = product_.matrices[number];
    const Place place = array_.placement().temporary(matrix.place.element, sides[0] * sides[1] * sides[2]);
    const Groups& groups = number < Product::kResult ? operands_[number] : outputs_;
    if (number != Product::kResult) make(place, groups, sides, producerOf(number, groups));
    matrix = {place, sides[0] > 1 ? sides[1] * sides[2] : 0, sides[1] > 1 ? sides[2] : 0,
              sides[2] > 1 ? 1 : 0};
  }

  void copyResult(const Place& place) {
    const auto element = [&, load = producerOf(Product::kResult, outputs_)](ElementCode& code,
                                                                            const Indices& at, ValueRange) {
      Indices point(op_.getNumLoops());
      placeResult(outputMap(), at, point);
      return load(code, point, {});
    };
    runNest(array_, {op_.getLoc(), "unpack", Extents(shapeOf(root_)), element}, place);
  }

  Array& array_;
  Members& members_;
  mutable linalg::LinalgOp op_;
  const Factors& factors_;
  Value root_;
  std::array<Groups, 2> operands_;
  Groups outputs_;
  Product product_;
  /// The initial value as its start, and the epilogue as its finish.
  std::optional<ElementCode> code_;
  bool makesInitial_ = false;
};

}  // namespace

void runOnMatrixUnit(Array& array, const Dispatch& dispatch, Members& members, const Choices& choices,
                     const Location& call) {
  const Contraction contraction = *matchContraction(cast<linalg::LinalgOp>(dispatch.root()));
  const std::optional<Factors> factors = matchFactors(contraction);
  const int64_t each = contraction.sides[0].loops.size() * contraction.sides[1].loops.size();
  if (!factors || (each < kSmallestInBatch && contraction.batch.size() > each && choices.tileSizes.empty()))
    return;
  const auto escaping = llvm::filter_to_vector(dispatch.members, std::mem_fn(&Dispatch::Member::escapes));
  ProductLowering(array, members, contraction, *factors)
      .run(escaping.size() == 1 ? escaping[0].value : dispatch.root()->getResult(0), choices, call);
}

}  // namespace tilegauge::compiler
