#include "tools/driver/data/contents.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "isa/base/error.h"
#include "isa/base/file.h"
#include "isa/base/text.h"
#include "isa/base/unread.h"
#include "tools/driver/data/npy.h"

namespace tilegauge::driver {
namespace {

/// What a pipe may give beyond the values of its buffer in the widest type.
constexpr uint64_t kMaxSurplusBytes = uint64_t{16} << 20;

/// FNV-1a, so that a buffer's default seed follows its name and not its place in the workload.
uint64_t seedOf(const std::string& name) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : name) hash = (hash ^ byte) * 0x100000001b3;
  return hash >> 11;  // exact in every reader of JSON
}

bool hasExtension(const std::string& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, extensionOf(path)) != 0;
}

bool isRaw(std::string_view bytes, const std::string& path) {
  return !isNpy(bytes) && !hasExtension(path, {".npy", ".npz", ".pkl", ".pickle", ".pt", ".pth"});
}

bool isOtherFormat(const std::string& path) {
  return hasExtension(path, {".csv", ".tsv", ".txt", ".json", ".safetensors", ".gz", ".zip"});
}

/// Settles the type of one buffer, and gives it values.
class Loader {
 public:
  Loader(const Declaration& declaration, const std::optional<TensorType>& hint, Verdict& verdict,
         bool defersFiles)
      : name_(declaration.name),
        element_(declaration.dtype),
        shape_(declaration.shape),
        verdict_(verdict),
        defersFiles_(defersFiles) {
    if (hint && !element_) element_ = hint->element;
    if (hint) hintedShape_ = hint->shape;
  }

  Buffer unwritten() const { return {{element(), shape()}}; }

  Buffer load(const Values& values, uint64_t seed) const {
    switch (values.kind) {
      case Values::Kind::Random:
        return values.literals.empty() ? random(seed, values.isPositive) : randomWithin(values, seed);
      case Values::Kind::Fill:
        return {{element(), shape()}, Buffer::Fill{values.literals[0].bitsIn(element())}};
      case Values::Kind::List: return holding(fromList(values));
      default: {
        const std::optional<TensorType> type = peek(values);
        return type && defersFiles_ ? unreadBuffer(*type) : holding(fromFile(values));
      }
    }
  }

 private:
  static Buffer holding(Tensor tensor) {
    if (tensor.type.element == ElementType::I1) {
      for (std::byte& truth : tensor.data) truth = std::byte{truth != std::byte{0}};
    }
    return {tensor.type, std::make_shared<const std::vector<std::byte>>(std::move(tensor.data))};
  }

  [[noreturn]] void lacks(std::string_view key) const {
    throw InputError(name_.location,
                     fmt::format("buffer {} needs a '{}', which neither a .npy file nor the program gives",
                                 quote(name_.text), key));
  }

  ElementType element() const {
    if (!element_) lacks("dtype");
    return *element_;
  }

  Shape shape() const {
    if (shape_) return *shape_;
    if (!hintedShape_ || std::ranges::count(*hintedShape_, kDynamicSize) != 0) lacks("shape");
    return *hintedShape_;
  }

  /// The type of values that come with no shape. Their number can settle one dynamic size.
  TensorType typeOfFlat(uint64_t count) const {
    TensorType type{element(), shape_.value_or(hintedShape_.value_or(Shape{kDynamicSize}))};
    if (std::ranges::count(type.shape, kDynamicSize) > 1) lacks("shape");
    if (const auto open = std::ranges::find(type.shape, kDynamicSize); open != type.shape.end()) {
      *open = 1;
      *open = count / std::max<uint64_t>(type.elements(), 1);
    }
    return type;
  }

  /// Positive integers can be divisors, shifts and indices. Only a small buffer gets them, as they are
  /// stored.
  Buffer random(uint64_t seed, bool isPositive) const {
    constexpr uint64_t kMostStored = uint64_t{1} << 22;
    Buffer buffer{{element(), shape()}, Buffer::Random{seed}};
    const uint64_t count = buffer.type.elements();
    if (!isPositive || isFloat(element()) || element() == ElementType::I1 || count > kMostStored)
      return buffer;
    Tensor tensor = toTensor(buffer);
    for (uint64_t i = 0; i < count; ++i)
      storeElement(element(), tensor.data, i, 1 + (loadElement(element(), tensor.data, i) & 3));
    return holding(std::move(tensor));
  }

  /// These are stored, so they count as a file's do.
  Buffer randomWithin(const Values& values, uint64_t seed) const {
    Tensor tensor{{element(), shape()}};
    const ElementType type = element();
    const Number least = valueOf(type, values.literals[0].bitsIn(type));
    const Number greatest = valueOf(type, values.literals[1].bitsIn(type));
    if (tensor.type.bytes() > kMaxDataFileBytes) {
      throw Unsupported(values.location,
                        fmt::format("buffer {} has {} bytes, past the limit of {} for one with a 'range'",
                                    quote(name_.text), tensor.type.bytes(), kMaxDataFileBytes));
    }
    if (defersFiles_) return unreadBuffer(tensor.type);
    tensor.data.resize(tensor.type.bytes());
    const uint64_t count = tensor.type.elements();
    const Buffer source{{ElementType::F64, {static_cast<int64_t>(count)}}, Buffer::Random{seed}};
    const Number width = greatest - least + (isFloat(type) ? 0 : 1);
    std::vector<double> noise;
    for (uint64_t first = 0; first < count; first += noise.size()) {
      noise.resize(std::min<uint64_t>(count - first, 4096));
      materialize(source, std::as_writable_bytes(std::span(noise)), first);
      for (size_t i = 0; i < noise.size(); ++i) {
        const Number step = (noise[i] + Number{1}) / 2 * width;
        const Number value = std::min(greatest, least + (isFloat(type) ? step : std::floor(step)));
        storeElement(type, tensor.data, first + i, *bitsOf(type, value));
      }
    }
    return holding(std::move(tensor));
  }

  Tensor fromList(const Values& values) const {
    const size_t count = values.literals.size();
    Tensor tensor{typeOfFlat(count)};
    if (tensor.type.elements() != count) {
      throw InputError(values.location,
                       fmt::format("{} where buffer {}, which is {}, needs {}", counted(count, "value"),
                                   quote(name_.text), toString(tensor.type), tensor.type.elements()));
    }
    tensor.data.resize(tensor.type.bytes());
    for (size_t i = 0; i < count; ++i)
      storeElement(element(), tensor.data, i, values.literals[i].bitsIn(element()));
    return tensor;
  }

  /// The type of a large file, from its first bytes, which also show most faults. Nothing if reading it might
  /// convert it or find another.
  std::optional<TensorType> peek(const Values& values) const {
    constexpr uint64_t kMostRead = 1 << 20;
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(values.path, error);
    std::string head(1 << 12, '\0');
    if (error || size <= kMostRead ||
        !std::ifstream(values.path, std::ios::binary).read(head.data(), head.size()))
      return std::nullopt;
    if (isRaw(head, values.path)) return typeOfRaw(size, values);
    // It throws, and says what the file is instead.
    if (!isNpy(head)) readNpy(head, values.path);
    const std::optional<TensorType> type = peekNpy(head, size, element_);
    if (type) checkShape(*type, values);
    const bool fits = type && element_.value_or(type->element) == type->element &&
                      shape_.value_or(type->shape) == type->shape;
    return fits ? type : std::nullopt;
  }

  /// A pipe or a device has no size to look at first, and may never end.
  uint64_t limitFor(const std::string& path) const {
    std::error_code ignored;
    if (!shape_ || !std::filesystem::is_other(path, ignored)) return kMaxDataFileBytes;
    const uint64_t widest = TensorType{ElementType::F64, *shape_}.bytes();
    return std::min(kMaxDataFileBytes - kMaxSurplusBytes, widest) + kMaxSurplusBytes;
  }

  void checkShape(const TensorType& found, const Values& values) const {
    if (!shape_ || *shape_ == found.shape) return;
    const bool oneIsFlat = shape_->size() == 1 || found.shape.size() == 1;
    if (oneIsFlat && TensorType{.shape = *shape_}.elements() == found.elements()) return;
    throw InputError(values.location,
                     fmt::format("{} is {} where {} is needed for buffer {}", values.path,
                                 toString(found.shape), toString(*shape_), quote(name_.text)));
  }

  Tensor fromFile(const Values& values) const {
    const std::string bytes = readFile(values.path, limitFor(values.path), values.location);
    if (isRaw(bytes, values.path)) {
      const auto data = std::as_bytes(std::span(bytes));
      return {typeOfRaw(bytes.size(), values), {data.begin(), data.end()}};
    }
    Tensor tensor = readNpy(bytes, values.path, element_);
    checkShape(tensor.type, values);
    if (shape_) tensor.type.shape = *shape_;
    return element_.value_or(tensor.type.element) == tensor.type.element ? std::move(tensor)
                                                                         : converted(tensor, values);
  }

  TensorType typeOfRaw(uint64_t size, const Values& values) const {
    if (isOtherFormat(values.path)) {
      throw InputError(
          values.location,
          values.path + " is neither .npy nor raw bytes, by its name; save the array with numpy.save");
    }
    const TensorType type = typeOfFlat(size / bytesOf(element()));
    if (type.bytes() != size || (size == 0 && !shape_)) {
      throw InputError(values.location,
                       fmt::format("{} has {} where buffer {}, which is {}, needs {}", values.path,
                                   counted(size, "raw byte"), quote(name_.text), toString(type),
                                   type.bytes() == 0 ? "a 'shape'" : std::to_string(type.bytes())));
    }
    return type;
  }

  Tensor converted(const Tensor& from, const Values& values) const {
    const ElementType source = from.type.element;
    const ElementType target = element();
    Tensor to{{target, from.type.shape}};
    to.data.resize(to.type.bytes());
    const uint64_t count = from.type.elements();
    uint64_t rounded = 0;
    for (uint64_t i = 0; i < count; ++i) {
      const uint64_t sourceBits = loadElement(source, from.data, i);
      const Number value = valueOf(source, sourceBits);
      const auto bits = bitsOf(target, value);
      if (!bits) {
        throw InputError(
            values.location,
            fmt::format("element {} of {} is {}, which does not fit buffer {}: {} holds {}",
                        formatIndex(from.type.shape, i), values.path, formatElement(source, sourceBits),
                        quote(name_.text), nameOf(target), describeRange(target)));
      }
      storeElement(target, to.data, i, *bits);
      rounded += std::islessgreater(valueOf(target, *bits), value) ? 1 : 0;
    }
    verdict_.findings.push_back(
        {"input.converted",
         Severity::Warning,
         fmt::format("{} holds {} and buffer {} is {}: converted, with {} of {} rounded", values.path,
                     nameOf(source), quote(name_.text), nameOf(target), rounded, counted(count, "value")),
         {values.location}});
    return to;
  }

  const Word& name_;
  std::optional<ElementType> element_;
  std::optional<Shape> shape_;
  std::optional<Shape> hintedShape_;
  Verdict& verdict_;
  bool defersFiles_;
};

}  // namespace

Buffer makeBuffer(const Declaration& declaration, const std::optional<TensorType>& hint, Verdict& verdict,
                  bool defersFiles) {
  const uint64_t seed = declaration.seed.value_or(seedOf(declaration.name.text));
  const auto hasShape = [](const std::optional<Values>& values) {
    return values && (values->kind == Values::Kind::File || values->kind == Values::Kind::List);
  };
  Declaration settled = declaration;
  const bool isOpen = !hint ? !declaration.dtype || !declaration.shape
                            : !declaration.shape && std::ranges::count(hint->shape, kDynamicSize) != 0;
  if (isOpen && !hasShape(declaration.contents) && hasShape(declaration.expect)) {
    Verdict warnedLater;
    const TensorType type =
        Loader(declaration, hint, warnedLater, defersFiles).load(*declaration.expect, seed).type;
    settled.dtype = type.element;
    settled.shape = type.shape;
  }
  const Loader loader(settled, hint, verdict, defersFiles);
  return declaration.contents ? loader.load(*declaration.contents, seed) : loader.unwritten();
}

Buffer makeExpected(const Declaration& declaration, const TensorType& type, Verdict& verdict,
                    bool defersFiles) {
  const Declaration settled{declaration.name, type.element, type.shape};
  return Loader(settled, std::nullopt, verdict, defersFiles).load(*declaration.expect, 0);
}

Shape indexOf(const Shape& shape, uint64_t element) {
  Shape index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; element /= shape[axis]) index[axis] = element % shape[axis];
  return index;
}

std::string formatIndex(const Shape& shape, uint64_t element) {
  return fmt::format("[{}]", fmt::join(indexOf(shape, element), ", "));
}

}  // namespace tilegauge::driver
