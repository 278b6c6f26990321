#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "isa/aie/kernel.h"
#include "isa/aie/kernels/settings.h"

// The kernels that come with mlir-aie and iree-amd-aie, known by their names.
namespace tilegauge::aie {

struct Declaration {
  std::string name;
  std::vector<core::ExternalParameter> parameters;
  bool hasResults = false;
};

/// C += A x B.
struct ProductWork {
  int64_t m = 0;
  int64_t k = 0;
  int64_t n = 0;
  ElementType operands = ElementType::I32;
  ElementType result = ElementType::I32;
  /// Otherwise it is three scalar loops.
  bool usesMatrixUnit = true;
  /// The instruction that it is built with, where the name leaves that open.
  std::array<int64_t, 3> tile{};
};

/// One loop. The counts are for each element.
struct LoopWork {
  uint64_t elements = 0;
  ElementType type = ElementType::I32;
  int32_t loads = 0;
  int32_t stores = 0;
  int32_t multiplies = 0;
  int32_t operations = 0;
  bool isVector = true;
};

using Work = std::variant<LoopWork, ProductWork>;

/// What the library needs to know of the chip.
struct KernelTarget {
  /// The m, k and n of the matrix instruction for a type, if there is one.
  std::function<std::optional<std::array<int64_t, 3>>(ElementType)> instructionOf;
  /// Of a whole call. Kernels keep a copy of it.
  std::function<uint64_t(const Work&)> cyclesOf;
};

/// IRON puts eight hex digits and an underscore before a kernel's name.
std::string withoutDigest(const std::string& function);

/// The m, k and n of a product whose operands have that many elements. Memrefs may be flat or transposed, but
/// their sizes decide all three.
std::optional<std::array<int64_t, 3>> productSizes(int64_t a, int64_t b, int64_t c);

/// A stock kernel or, for any other name, a kernel that has a cost and no values.
/// Throws InputError at the settings if they ask for what the declaration cannot be.
std::shared_ptr<const Kernel> makeKernel(const Declaration& declaration, const KernelSettings& settings,
                                         const KernelTarget& target);

}  // namespace tilegauge::aie
