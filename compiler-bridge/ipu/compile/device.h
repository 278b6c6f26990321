#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "compiler-bridge/ipu/graph_module.h"
#include "compiler-bridge/tensor/nests/nest_runner.h"
#include "models/ipu/spec/planner/product_steps.h"

// From tensors to the variables and vertices of an IPU's graph.
namespace tilegauge::compiler::vertices {

using tilegauge::ipu::Box;
using tilegauge::ipu::Distributed;
using tilegauge::ipu::GraphBuilder;
using tilegauge::ipu::Grid;
using tilegauge::ipu::View;

/// Ends a compilation at a tensor that all tiles together cannot hold.
struct DoesNotFit {
  Finding finding;
};

/// A function's graph while it is built. Each write to a place makes a new variable, so no step overwrites
/// what another may still read, and two places can share a variable.
class Device : public NestRunner {
 public:
  /// `host` holds the arguments and the results.
  Device(mlir::func::FuncOp function, const ipu::Spec& spec, ValueSet stored, Placement& placement,
         const Buffers& host);

  const ipu::Spec& spec() const { return builder_.spec(); }
  GraphBuilder& builder() { return builder_; }

  /// Of all that is added from here on.
  void locate(mlir::Location location);
  /// Begins the steps of an op, and names them after the function, their number and their kind.
  std::string begin(mlir::Location location, llvm::StringRef kind);
  /// For the report: how an op was spread.
  void describe(const std::string& text) { descriptions_.push_back(text); }

  ElementType elementTypeOf(const Place& place) const;
  /// Throws DoesNotFit.
  void requireRoom(const Place& place, mlir::Location location) const;

  /// Whether it is an argument or a constant that nothing has read yet.
  bool isUnplaced(const Place& place) const;
  /// Whether, besides, only one dispatch reads it.
  bool hasOneReader(const Place& place) const;
  void addReader(const Place& place) { ++readers_[keyOf(place)]; }
  /// The whole buffer of such a place.
  ipu::Unplaced contentsOf(const Place& place);
  void layOut(const Place& place, Grid grid);

  /// Spreads it evenly if it is unplaced.
  const Distributed& of(const Place& place);
  void bind(const Place& place, Distributed data) { placed_[keyOf(place)] = std::move(data); }
  Distributed allocate(const std::string& name, const Place& place, Grid grid);
  /// Only those places take room from here on, and so many bytes that have yet to be laid out.
  void keepOnly(ArrayRef<Place> places, int64_t unplacedBytes);

  /// The function takes flat memrefs first, one for each direction.
  uint32_t addCodelet(mlir::OwningOpRef<mlir::func::FuncOp> function, const std::string& name,
                      ArrayRef<ipu::Direction> directions, bool isMulti);

  // In run_nest.cpp.
  bool tryRun(const Nest& nest, const Place& output) override;
  void run(const Nest& nest, const Place& output) override;

  void copy(const Place& from, const Place& to, mlir::Location location) override;

  /// Sends the results to the host.
  GraphModule finish(ArrayRef<Place> results, mlir::Location location);

 private:
  using Key = std::tuple<std::string, int64_t, int64_t>;

  static Key keyOf(const Place& place) { return {place.buffer, place.offset, place.size}; }
  uint32_t hostVariableOf(const std::string& buffer);

  GraphBuilder builder_;
  const Buffers& host_;
  mlir::OwningOpRef<mlir::ModuleOp> functions_;
  std::map<std::string, uint32_t> hostVariables_;
  std::map<Key, Distributed> placed_;
  std::map<Key, int> readers_;
  std::vector<std::string> descriptions_;
  size_t begun_ = 0;
};

/// Adds a flat memref to a function's parameters.
Value addField(mlir::func::FuncOp function, unsigned position, int64_t size, Type element);

}  // namespace tilegauge::compiler::vertices
