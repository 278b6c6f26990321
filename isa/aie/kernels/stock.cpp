#include "isa/aie/kernels/stock.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/text.h"

namespace tilegauge::aie::stock {

void Request::expect(std::string_view kinds) const {
  const auto fits = [](const core::ExternalParameter& parameter, char kind) {
    return kind == 'm' ? parameter.isMemory : !parameter.isMemory && !isFloat(parameter.type.element);
  };
  if (!declaration.hasResults && std::ranges::equal(declaration.parameters, kinds, fits)) return;
  std::vector<std::string_view> names;
  for (const char kind : kinds) names.emplace_back(kind == 'm' ? "memref" : "integer");
  throw Misfit(fmt::format("takes ({}) and returns nothing", fmt::join(names, ", ")));
}

ElementType Request::namedType(size_t group) const {
  const auto type = parseElementType(groups.str(group));
  if (!type || bytesOf(*type) > sizeof(uint32_t) || (isFloat(*type) && bytesOf(*type) == 1) ||
      *type == ElementType::I1) {
    throw Misfit("has no form for type " + quote(groups.str(group)));
  }
  return *type;
}

int64_t Request::elementsOf(size_t parameter, ElementType type) const {
  constexpr uint64_t kPastAnyTile = uint64_t{1} << 24;
  const TensorType& declared = typeOf(parameter);
  if (std::ranges::count(declared.shape, kDynamicSize) != 0 || declared.bytes() > kPastAnyTile)
    throw Misfit(fmt::format("is built for one size that fits a tile, and parameter {} is {}", parameter + 1,
                             toString(declared)));
  return static_cast<int64_t>(declared.bytes() / bytesOf(type));
}

ElementType Request::builtType(size_t parameter) const {
  switch (settings.bitWidth.value_or(8 * bytesOf(typeOf(parameter).element))) {
    case 8: return ElementType::U8;
    case 16: return ElementType::I16;
    case 32: return ElementType::I32;
    default: throw Misfit("is built for elements of 8, 16 or 32 bits; give 'bit_width'");
  }
}

std::array<int64_t, 3> Request::sizes(size_t firstGroup) const {
  return {std::stoll(groups.str(firstGroup)), std::stoll(groups.str(firstGroup + 1)),
          std::stoll(groups.str(firstGroup + 2))};
}

}  // namespace tilegauge::aie::stock
