// What each vertex of the library can take.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "isa/base/text.h"
#include "isa/ipu/library/contract.h"

namespace tilegauge::ipu {
namespace {

using enum VertexClass;

constexpr int32_t kVectorBytes = 8;
constexpr int64_t kAmpOutputGrain = 8;

class Signature : Contract {
 public:
  Signature(const LibraryEntry& entry, Codelet& codelet) : Contract(entry, codelet) {}

  void check() {
    switch (entry_.kind) {
      case UnaryOp: return unary();
      case BinaryOp: return elementwise(2);
      case Comparison: return elementwise(2, ElementType::I1);
      case Cast: return cast();
      case ScaledAdd: return scaledAdd();
      case Select: return select();
      case Clamp: return elementwise(3);
      case Rotation: return rotation();
      case ContinuousReduce: return reduce();
      case Scan: return scan();
      case ReducePartials: return reducePartials();
      case ConvPartial:
      case HorizontalMac: return product();
      case MultiSlice: return gather();
      case MultiUpdate: return scatter();
      case Iota: return iota();
      case VertexClass::Copy: return elementwise(1);
      case Fill: return fill();
      case Transpose: return transpose();
    }
  }

 private:
  void elementwise(size_t operands, std::optional<ElementType> gives = std::nullopt) {
    requireCounts(operands);
    if (entry_.name != "integer_pow") allowAttributes({});
    requireElement(operand(0));
    for (size_t i = 1; i < operands; ++i) requireOperand(i, operand(0));
    requireResult({gives.value_or(operand(0).element), operand(0).shape});
    if (entry_.kind != Clamp) align(kVectorBytes);
  }

  void unary() {
    elementwise(1, entry_.name == "is_finite" ? std::optional(ElementType::I1) : std::nullopt);
    if (entry_.name != "integer_pow") return;
    allowAttributes({"y"});
    const std::optional<int64_t> exponent = integerOf(codelet_, "y");
    require(exponent.has_value(), "needs its exponent, as in {{y = 2}}");
    require(exponent == 2 || exponent == -1, "has the exponent {} where 2 or -1 is needed", *exponent);
    require(exponent == 2 || isFloat(result().element), "inverts floats only, and has {}",
            toString(result()));
  }

  void cast() {
    requireCounts(1);
    elementwise(1, result().element);
  }

  void scaledAdd() {
    requireCounts(3);
    allowAttributes({});
    requireElement(operand(0));
    requireOperand(1, operand(0));
    require(operand(2).elements() == 1 && operand(2).element == result().element,
            "has a scale of {} where one {} is needed", toString(operand(2)), nameOf(result().element));
    requireShortSize(result());
    align(kVectorBytes);
    codelet_.fields[1].alignment = 0;
  }

  void select() const {
    requireCounts(3);
    allowAttributes({});
    requireElement(operand(1));
    requireOperand(0, {ElementType::I1, operand(1).shape});
    requireOperand(2, operand(1));
    requireResult(operand(1));
  }

  void rotation() {
    requireCounts(3, 2);
    allowAttributes({});
    requireOperand(0, {ElementType::F32, {2}});
    requireElement(operand(1));
    require(operand(1).elements() % 2 == 0, "has rows of {} elements where an even number is needed",
            operand(1).elements());
    requireOperand(2, operand(1));
    require(codelet_.fields[3].type == operand(1), "has a result of {} where it gives {}",
            toString(codelet_.fields[3].type), toString(operand(1)));
    requireResult(operand(1));
    align(kVectorBytes);
  }

  void reduce() {
    requireCounts(1);
    allowAttributes({}, {"axes"});
    requireElement(operand(0));
    Shape shape = operand(0).shape;
    size_t kept = std::min(result().shape.size(), shape.size());
    if (codelet_.attributes.contains("axes")) {
      const std::vector<int64_t>& axes = requireList("axes");
      std::vector<int64_t> trailing(std::min(axes.size(), shape.size()));
      kept = shape.size() - trailing.size();
      std::iota(trailing.begin(), trailing.end(), kept);
      require(std::ranges::is_permutation(axes, trailing),
              "has the axes [{}] of a shard of {}, but reduces trailing axes only", fmt::join(axes, ", "),
              toString(operand(0)));
    }
    shape.resize(kept);
    requireResult({operand(0).element, shape});
    codelet_.fields[0].alignment = kVectorBytes;
  }

  void scan() const {
    requireCounts(1);
    allowAttributes({"axis", "reverse"});
    requireElement(operand(0));
    require(operand(0).shape.size() == 1, "has a shard of {} where a vector is needed", toString(operand(0)));
    requireZero("axis", "a vector has only axis 0");
    requireZero("reverse", "it runs forward only");
    requireResult(operand(0));
  }

  void reducePartials() {
    requireCounts(1);
    allowAttributes({});
    requireElement(operand(0));
    const Shape& shape = operand(0).shape;
    require(!shape.empty(), "has a scalar where partials along a first axis are needed");
    const bool mayCast = isFloat(operand(0).element) && isFloat(result().element);
    requireResult({mayCast ? result().element : operand(0).element, {shape.begin() + 1, shape.end()}});
    align(kVectorBytes);
  }

  void product() {
    requireCounts(entry_.isInPlace ? 3 : 2);
    const bool hasPatch = entry_.name.starts_with("conv_partial_nx1");
    using Names = std::vector<std::string>;
    allowAttributes(entry_.isPrimitive ? Names() : Names{"weights_kn"},
                    hasPatch ? Names{"rows", "positions"} : Names());
    const TensorType& a = codelet_.fields[0].type;
    const TensorType& b = codelet_.fields[1].type;
    requireElement(a);
    require(b.element == a.element, "has operands of {} and {}, which need one type", nameOf(a.element),
            nameOf(b.element));
    require(result().element == a.element || result().element == ElementType::F32,
            "has no mode from {} to {}", nameOf(a.element), nameOf(result().element));
    const size_t rank = a.shape.size();
    if (rank != b.shape.size() || rank < 1 || rank > (entry_.isPrimitive ? 2 : 3))
      refuse("has {} and {} where MxK and NxK, or two vectors, are needed", toString(a), toString(b));
    if (hasPatch) requireInPatch(a);
    const ProductShape shape = productOf(codelet_);
    Shape weights = shape.isWeightsKn ? Shape{shape.k, shape.n} : Shape{shape.n, shape.k};
    Shape gives = {shape.m, shape.n};
    if (rank == 1) {
      weights = a.shape;
      gives = result().elements() == 1 ? result().shape : Shape();
    }
    if (rank == 3) {
      for (Shape* each : {&weights, &gives}) each->insert(each->begin(), shape.batch);
    }
    if (b.shape != weights)
      refuse("has weights of {} where {} is needed", toString(b.shape), toString(weights));
    requireResult({result().element, gives});
    align(kVectorBytes);
    if (entry_.isPrimitive) requireGrains(shape, a);
  }

  void requireInPatch(const TensorType& patch) const {
    const std::vector<int64_t>& rows = requireList("rows");
    const std::vector<int64_t>& positions = requireList("positions");
    require(patch.shape.size() > 1 && !rows.empty() && !positions.empty(),
            "needs a matrix, a row and a position");
    const int64_t height = patch.shape[patch.shape.size() - 2];
    const auto [top, bottom] = std::ranges::minmax(rows);
    const auto [least, most] = std::ranges::minmax(positions);
    require(top >= 0 && least >= 0 && most < height && bottom < height - most,
            "has rows {} to {} and positions {} to {}, whose sums leave a patch of {} rows", top, bottom,
            least, most, height);
  }

  void requireGrains(const ProductShape& shape, const TensorType& a) const {
    if (a.shape.size() == 1)
      return require(shape.k % 2 == 0, "has vectors of {} elements where an even number is needed", shape.k);
    require(shape.k == ampDepthOf(a.element), "has K = {} where the AMP unit takes {} for {}", shape.k,
            ampDepthOf(a.element), nameOf(a.element));
    require(shape.n % kAmpOutputGrain == 0, "has N = {} where a multiple of {} is needed", shape.n,
            kAmpOutputGrain);
  }

  void gather() const {
    requireCounts(2);
    allowAttributes({"indices_are_sorted", "unique_indices"});
    requireIndices(1);
    TensorType rows = operand(0);
    require(!rows.shape.empty(), "has a scalar where rows are needed");
    rows.shape[0] = operand(1).shape[0];
    // JAX may keep the axis that was sliced.
    if (result().shape.size() == rows.shape.size() + 1) rows.shape.insert(rows.shape.begin() + 1, 1);
    requireResult(rows);
  }

  void scatter() {
    requireCounts(3);
    allowAttributes({"indices_are_sorted", "unique_indices"});
    requireElement(operand(0));
    require(operand(0).shape.size() == 1, "has a shard of {} where a vector is needed", toString(operand(0)));
    requireIndices(1);
    TensorType updates = {operand(0).element, {operand(1).shape[0]}};
    if (operand(2).shape.size() == 2) updates.shape.push_back(1);
    requireOperand(2, updates);
    codelet_.fields.back().alignment = kWordBytes;
  }

  void iota() const {
    requireCounts(0);
    allowAttributes({"dimension"});
    requireElement(result());
    require(result().shape.size() == 1, "has a result of {} where a vector is needed", toString(result()));
    requireZero("dimension", "a vector has only dimension 0");
  }

  void fill() const {
    requireCounts(0);
    allowAttributes({}, {"value"});
    require(codelet_.attributes.contains("value"), "needs a 'value'");
    require(fillBitsOf(codelet_).has_value(), "has a 'value' that {} cannot hold", nameOf(result().element));
  }

  void transpose() {
    requireCounts(1);
    allowAttributes({});
    TensorType type = operand(0);
    require(type.shape.size() >= 2, "has {} where matrices are needed", toString(type));
    std::swap(type.shape.back(), type.shape[type.shape.size() - 2]);
    requireResult(type);
    align(kVectorBytes);
  }
};

}  // namespace

bool isInPlace(std::string_view name) {
  const LibraryEntry* entry = findEntry(name);
  return entry != nullptr && entry->isInPlace;
}

bool isPrimitive(std::string_view name) {
  const LibraryEntry* entry = findEntry(name);
  return entry != nullptr && entry->isPrimitive;
}

Codelet libraryCodelet(std::string_view name, std::span<const TensorType> inputs,
                       std::span<const TensorType> outputs,
                       const std::map<std::string, Codelet::Attribute>& attributes) {
  const LibraryEntry* entry = findEntry(name);
  if (entry == nullptr) {
    const std::string guess = didYouMean(name, libraryNames());
    throw BrokenContract(
        fmt::format("the library has no vertex {}{}{}", quote(name), guess.empty() ? "" : "; ", guess));
  }
  Codelet codelet{.name = std::string(name), .attributes = attributes};
  for (const TensorType& type : inputs) codelet.fields.push_back({Direction::Input, type});
  for (const TensorType& type : outputs)
    codelet.fields.push_back({entry->isInPlace ? Direction::InOut : Direction::Output, type});
  Signature(*entry, codelet).check();
  return codelet;
}

}  // namespace tilegauge::ipu
