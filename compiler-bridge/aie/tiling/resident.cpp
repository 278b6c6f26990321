#include "compiler-bridge/aie/tiling/resident.h"

#include <fmt/format.h>

#include "compiler-bridge/aie/tiling/columns.h"
#include "compiler-bridge/aie/tiling/run_nest.h"
#include "compiler-bridge/frontend/diagnostics.h"
#include "compiler-bridge/tensor/nests/serial_worker.h"
#include "compiler-bridge/tensor/stored_values.h"
#include "isa/pattern/saturating.h"

namespace tilegauge::compiler {
namespace {

/// The most that aligning one more buffer can waste.
constexpr int64_t kAlignmentBytes = 64;

/// Each once, and the widest elements first, which keeps all aligned when they follow each other.
std::vector<Place> placesOf(ValueRange values, Placement& placement) {
  std::vector<Place> places;
  for (const Value value : values) {
    if (sizeOf(value) > 0 && !llvm::is_contained(places, placement.of(value)))
      places.push_back(placement.of(value));
  }
  llvm::sort(places, [](const Place& left, const Place& right) {
    return bytesOf(left.element) > bytesOf(right.element);
  });
  return places;
}

/// The function that runs the op. Its one input holds the words around each place that it reads, and its
/// output the results, each from the start of a word.
class ResidentCode : SerialWorker {
 public:
  ResidentCode(Operation* op, const ValueSet& stored, Placement& placement)
      : SerialWorker(op->getLoc(), stored, placement),
        inputs(placesOf(storedSourcesOf(op, stored), placement)),
        outputs(placesOf(op->getResults(), placement)),
        b_(builder()),
        function_(StepFunction::start(b_)) {
    viewInputs();
    viewOutputs();
    runInOrder(op, stored, placement, *this);
    StepFunction::finish(b_, *function_);
  }

  int64_t bytes() {
    int64_t sum = 0;
    for (const Value memory : function_->getArguments().drop_front(StepFunction::kFirstObject)) {
      sum = pattern::plus(sum, sizeOf(memory) * bytesOf(elementOf(memory)) + kAlignmentBytes);
    }
    return sum;
  }

  mlir::OwningOpRef<mlir::func::FuncOp> take() { return std::move(function_); }

  const std::vector<Place> inputs;
  const std::vector<Place> outputs;

 private:
  Value memoryOf(const Place& place) override {
    const auto known = std::ranges::find(memories_, place, &std::pair<Place, Value>::first);
    if (known != memories_.end()) return known->second;
    return memories_
        .emplace_back(place, StepFunction::addMemory(*function_, place.size, storageOf(place.element)))
        .second;
  }

  void viewInputs() {
    if (inputs.empty()) return;
    int64_t words = 0;
    for (const Place& place : inputs) words += wordsAround(place).size;
    const Value object = StepFunction::addMemory(*function_, words * aie::kWordBytes, b_.getI8Type());
    words = 0;
    for (const Place& place : inputs) {
      const int64_t first = words * aie::kWordBytes + place.offset * bytesOf(place.element) % aie::kWordBytes;
      memories_.emplace_back(place,
                             StepFunction::view(b_, object, first, place.size, storageOf(place.element)));
      words += wordsAround(place).size;
    }
  }

  /// A result that is updated in place starts as a copy of the input.
  void viewOutputs() {
    int64_t words = 0;
    for (const Place& place : outputs) words += wordsOf(place.size, place.element);
    const Value object = StepFunction::addMemory(*function_, words * aie::kWordBytes, b_.getI8Type());
    words = 0;
    for (const Place& place : outputs) {
      const Value view =
          StepFunction::view(b_, object, words * aie::kWordBytes, place.size, storageOf(place.element));
      if (llvm::is_contained(inputs, place)) memref::CopyOp::create(b_, memoryOf(place), view);
      memories_.emplace(memories_.begin(), place, view);
      words += wordsOf(place.size, place.element);
      const int64_t end = words * aie::kWordBytes;
      for (int64_t byte = end - llvm::mod(-place.size * bytesOf(place.element), aie::kWordBytes); byte < end;
           ++byte) {
        memref::StoreOp::create(b_, b_.zero(b_.getI8Type()), object, b_.integer(byte, b_.getIndexType()));
      }
    }
  }

  Builder& b_;
  mlir::OwningOpRef<mlir::func::FuncOp> function_;
  std::vector<std::pair<Place, Value>> memories_;
};

}  // namespace

int64_t residentBytes(Operation* op, const ValueSet& stored) {
  Buffers buffers;
  Placement placement(buffers);
  for (const Value value : storedSourcesOf(op, stored))
    placement.assign(value, placement.temporaryFor(value));
  for (const Value value : op->getResults()) placement.assign(value, placement.temporaryFor(value));
  return ResidentCode(op, stored, placement).bytes();
}

void runResident(Array& array, Operation* op) {
  // The values inside the op never leave the core, so their places need no buffers.
  Buffers buffers;
  Placement inside(buffers);
  const auto share = [&](Value value) {
    const Place place = array.placement().of(value);
    buffers.insert(*array.placement().buffers().find(place.buffer));
    inside.assign(value, place);
  };
  for (const Value value : storedSourcesOf(op, array.stored())) {
    if (sizeOf(value) > 0) share(value);
  }
  llvm::for_each(op->getResults(), share);
  ResidentCode code(op, array.stored(), inside);
  if (code.bytes() > capacityOfCore(array.spec())) {
    unsupported(op,
                fmt::format("this {} must run in one core, where its tensors need {} bytes and {} are free",
                            printed(op->getName()), code.bytes(), capacityOfCore(array.spec())));
  }

  Columns design(array, "control", {.inputs = code.inputs.empty() ? 0U : 1U}, code.take());
  for (const Place& place : code.inputs) {
    const Place words = wordsAround(place);
    design.read(0, 0, words, {words.offset, {{words.size, 1}}});
  }
  std::vector<std::pair<Place, Place>> copies;
  for (const Place& place : code.outputs) {
    if (!array.ownsItsWords(place))
      copies.emplace_back(array.placement().temporary(place.element, place.size), place);
    const Place words = wordsAround(array.ownsItsWords(place) ? place : copies.back().first);
    design.write(0, words, {words.offset, {{words.size, 1}}});
  }
  design.finish();
  for (const auto& [from, to] : copies) runCopy(array, from, to, op->getLoc());
}

}  // namespace tilegauge::compiler
