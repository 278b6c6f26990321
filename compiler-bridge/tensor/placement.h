#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler-bridge/tensor/ir.h"
#include "isa/base/buffer.h"

namespace tilegauge::compiler {

/// A run of elements in a buffer.
struct Place {
  std::string buffer;
  int64_t offset = 0;
  int64_t size = 0;
  Type element;
  /// Of `tensor.empty`: one unwritten element stands for all, so that a use of its value is found.
  bool isUndefined = false;

  bool overlaps(const Place& other) const {
    return buffer == other.buffer && offset < other.offset + other.size && other.offset < offset + size;
  }
  bool operator==(const Place&) const = default;
};

/// Where the stored values are. Adds temporaries and constants to the buffers, under names that are free.
class Placement {
 public:
  /// Whether a temporary that is used again may become larger. It may not if code has declared its size.
  enum class Reuse { Growing, Fixed };

  explicit Placement(Buffers& buffers, Reuse reuse = Reuse::Growing) : buffers_(buffers), reuse_(reuse) {}

  void assign(Value value, const Place& place) { places_[value] = place; }
  /// A constant gets its buffer when it is first asked for.
  Place of(Value value);

  /// A new constant that holds zeros.
  Place zeros(Type element, int64_t size);
  const Buffers& buffers() const { return buffers_; }

  Place temporary(Type element, int64_t size);
  Place temporaryFor(Value value) { return temporary(elementOf(value), sizeOf(value)); }
  /// Whether nothing that matters follows the place in its buffer.
  bool isLast(const Place& place) const;
  /// Lets later dispatches reuse the place, if it is a temporary.
  void release(const Place& place);
  /// `releaseSince(mark())` releases the temporaries that were taken in between.
  size_t mark() const { return taken_.size(); }
  void releaseSince(size_t mark);

 private:
  std::string addBuffer(const std::string& stem, Buffer buffer);

  Buffers& buffers_;
  Reuse reuse_;
  llvm::DenseMap<Value, Place> places_;
  std::vector<std::string> taken_;
  std::vector<std::string> free_;
  std::map<std::string, size_t> nextNumber_;
};

}  // namespace tilegauge::compiler
