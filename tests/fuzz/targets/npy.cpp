#include "tools/driver/data/npy.h"

#include <algorithm>

#include "tests/fuzz/targets/targets.h"

namespace tilegauge::fuzz {
namespace {

constexpr const char* kFile = "x.npy";

bool readsAs(std::string_view bytes, std::optional<ElementType> wanted) {
  const std::optional<TensorType> peeked = driver::peekNpy(bytes, bytes.size(), wanted);
  Tensor tensor;
  try {
    tensor = driver::readNpy(bytes, kFile, wanted);
  } catch (const Error& error) {
    checkRefusal(error, "", kFile);
    require(!peeked, "a look at the header accepts nothing that reading refuses");
    return false;
  }
  require(peeked == tensor.type, "a look at the header gives the type");
  require(tensor.data.size() == tensor.type.bytes(), "the values fill the type");

  const std::string_view values(reinterpret_cast<const char*>(tensor.data.data()), tensor.data.size());
  require(std::ranges::is_permutation(values.substr(0, 256), bytes.substr(bytes.size() - values.size())) ||
              values.size() > 256,
          "order and endianness only move bytes");
  const Tensor again =
      driver::readNpy(driver::npyHeader(tensor.type) + std::string(values), kFile, tensor.type.element);
  require(again.type == tensor.type && again.data == tensor.data, "what is written reads back");
  return true;
}

}  // namespace

bool readsNpy(std::string_view bytes) {
  bool isAccepted = readsAs(bytes, std::nullopt);
  for (const ElementType wanted : {ElementType::BF16, ElementType::F8E4M3})
    isAccepted |= readsAs(bytes, wanted);
  return isAccepted;
}

}  // namespace tilegauge::fuzz
