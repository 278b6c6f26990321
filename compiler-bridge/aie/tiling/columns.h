#pragma once

#include "compiler-bridge/aie/tiling/array.h"

namespace tilegauge::compiler {

/// What every core of a design runs. It takes these as i32, then an object of each input and of the output
/// as memrefs of bytes, and then memory of its own.
struct StepFunction {
  static constexpr unsigned kTile = 0;
  static constexpr unsigned kChunk = 1;
  static constexpr unsigned kRow = 2;
  static constexpr unsigned kFirstObject = 3;

  /// With the three numbers, and the builder in its body.
  static mlir::OwningOpRef<mlir::func::FuncOp> start(Builder& b);
  /// Adds a parameter in a core's memory.
  static Value addMemory(mlir::func::FuncOp function, int64_t size, Type element);
  /// Elements of a parameter of bytes.
  static Value view(Builder& b, Value bytes, const Index& firstByte, int64_t size, Type element);
  static void finish(Builder& b, mlir::func::FuncOp function);
};

/// A design in which columns of cores work side by side, each on its own range of tiles.
///
/// A shim broadcasts each input to its column's cores, and the memory tile joins their outputs. Each tile
/// takes one object of the output, and one of each input for each chunk.
class Columns {
 public:
  struct Shape {
    int64_t columns = 1;
    int64_t rows = 1;
    size_t inputs = 0;
    int64_t tiles = 1;
    int64_t chunks = 1;
    /// Objects in each fifo.
    int64_t depth = 1;
    /// Whether the first of a core's own memories is filled before the first step, from objects of the first
    /// input. The last of those is filled up with `pad`.
    bool preloads = false;
  };

  Columns(Array& array, llvm::StringRef kind, const Shape& shape, mlir::OwningOpRef<mlir::func::FuncOp> step);

  /// A column's first tile, or with `columns`, the end of the last one's.
  int64_t firstTileOf(int64_t column) const {
    return column * (shape_.tiles / shape_.columns) + std::min(column, shape_.tiles % shape_.columns);
  }

  /// Each takes the words of a place, and a pattern from the start of its buffer. Where the pattern leaves
  /// the place, zeros are read and what is written is thrown away. A tile's writes follow its reads.
  void read(int64_t column, size_t input, const Place& words, const pattern::Strided& access);
  void write(int64_t column, const Place& words, const pattern::Strided& access);
  void pad(int64_t column, int64_t words);

  /// Adds the design to the array.
  void finish();

 private:
  struct Column {
    Values inputs;
    Value output;
  };

  void buildColumn(int64_t number, mlir::func::FuncOp step);
  void buildCore(Builder& b, int64_t column, int64_t row, Value output, ValueRange own,
                 mlir::func::FuncOp step);
  void transfer(Value connection, const Place& words, const pattern::Strided& access,
                function_ref<Place()> elsewhere);

  Array& array_;
  std::string name_;
  Shape shape_;
  Workgroup workgroup_;
  std::vector<Column> columns_;
  int64_t outputWords_ = 0;
  std::optional<Place> discarded_;
};

}  // namespace tilegauge::compiler
