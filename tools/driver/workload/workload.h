#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "compiler-bridge/compile.h"
#include "compiler-bridge/fuse.h"
#include "isa/aie/kernels/settings.h"
#include "isa/base/element.h"
#include "isa/base/executable.h"

// A workload as it was written. No file that it names has been opened.
namespace tilegauge::driver {

/// A string of the workload, and its place.
struct Word {
  std::string text;
  Location location;
};

/// A number whose type is not known yet.
struct Literal {
  Number value = 0;
  Word spelling;

  /// Throws InputError if the type lacks the value.
  uint64_t bitsIn(ElementType type) const;
};

/// What `file`, `init` or `expect` says.
struct Values {
  enum class Kind { File, Random, Fill, List };

  Kind kind = Kind::Random;
  Location location;
  std::string path;
  std::vector<Literal> literals;
  /// For the random inputs of a bare program.
  bool isPositive = false;
};

struct Declaration {
  Word name;
  std::optional<ElementType> dtype;
  std::optional<Shape> shape;
  std::optional<Values> contents;
  std::optional<uint64_t> seed;
  std::optional<Values> expect;
  std::optional<double> rtol;
  std::optional<double> atol;
};

/// A buffer that a call names in an argument, a field of one, or `symbols`.
struct BufferUse {
  Word name;
  int64_t offset = 0;
};

struct CallRequest {
  Word program;
  /// All but `program` is set.
  Call call;
  std::vector<Location> argumentPlaces;
  std::vector<BufferUse> uses;
  std::vector<Word> results;
  /// The first key that only a kernel takes.
  std::optional<Word> launchKey;
  compiler::RangeDetails range;
};

/// Consecutive calls that are to be one launch.
struct FusedCalls {
  size_t first = 0;
  size_t count = 0;
  std::vector<std::pair<Word, compiler::Internalization>> internalize;
  bool barriers = true;
  Location location;
};

/// In driver.h.
enum class RuleLevel;

struct Workload {
  std::optional<Word> machine;
  /// What a machine file's path is relative to. The other paths have it in front already.
  std::string folder;
  std::vector<Declaration> buffers;
  std::vector<CallRequest> calls;
  compiler::Choices choices;
  /// The files of `link`.
  std::vector<Word> libraries;
  std::map<std::string, aie::KernelSettings> kernels;
  std::vector<FusedCalls> fusions;
  std::map<std::string, RuleLevel> rules;
};

inline constexpr size_t kMaxRank = 32;
inline constexpr size_t kMaxNameBytes = 200;

/// Throws InputError, and Unsupported for a later version or past a limit.
Workload readWorkload(std::string bytes, const std::string& file, const std::string& folder);

/// Whether NAME.npy would be a plain file of the output folder, on any system.
bool isBufferName(std::string_view name);

}  // namespace tilegauge::driver
