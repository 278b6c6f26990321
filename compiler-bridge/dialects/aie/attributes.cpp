#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/DialectImplementation.h>

#include <array>

#include "compiler-bridge/dialects/aie/dialect.h"

#define GET_ATTRDEF_CLASSES
#include "compiler-bridge/dialects/aie/attributes.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "compiler-bridge/dialects/aie/types.cpp.inc"

namespace tilegauge::compiler::aie_ir {
namespace {

using Keys = std::array<llvm::StringRef, 2>;
constexpr Keys kDimensionKeys = {"size", "stride"};
constexpr Keys kPaddingKeys = {"const_pad_before", "const_pad_after"};
constexpr Keys kPacketKeys = {"pkt_type", "pkt_id"};

/// In the order of their numbers.
constexpr std::array kLockActions = {aie::LockAction::Acquire, aie::LockAction::Release,
                                     aie::LockAction::AcquireGreaterEqual};

/// `<a = 1, b = 2>` in either order, or `<1, 2>`. Only the first may have a default.
mlir::ParseResult parsePair(mlir::AsmParser& parser, const Keys& keys, llvm::SmallVectorImpl<int64_t>& values,
                            std::optional<int64_t> firstDefault = {}) {
  const llvm::SMLoc where = parser.getCurrentLocation();
  std::array<std::optional<int64_t>, 2> pair;
  size_t position = 0;
  const auto parseField = [&]() -> mlir::ParseResult {
    size_t field = position++;
    if (llvm::StringRef key; mlir::succeeded(parser.parseOptionalKeyword(&key))) {
      field = llvm::find(keys, key) - keys.begin();
      if (parser.parseEqual()) return mlir::failure();
    }
    if (field >= pair.size() || pair[field]) {
      return parser.emitError(where, "expected one ") << keys[0] << " and one " << keys[1];
    }
    return parser.parseInteger(pair[field].emplace());
  };
  if (parser.parseCommaSeparatedList(mlir::AsmParser::Delimiter::LessGreater, parseField))
    return mlir::failure();
  if (!pair[0]) pair[0] = firstDefault;
  if (!pair[0] || !pair[1]) return parser.emitError(where, "expected a ") << keys[pair[0] ? 1 : 0];
  values.append({*pair[0], *pair[1]});
  return mlir::success();
}

void printPair(mlir::AsmPrinter& printer, const Keys& keys, int64_t first, int64_t second) {
  printer << '<' << keys[0] << " = " << first << ", " << keys[1] << " = " << second << '>';
}

template <typename Attr>
mlir::Attribute parsePairs(mlir::AsmParser& parser, const Keys& keys) {
  llvm::SmallVector<int64_t> values;
  if (parser.parseCommaSeparatedList(mlir::AsmParser::Delimiter::Square,
                                     [&] { return parsePair(parser, keys, values); })) {
    return {};
  }
  return Attr::get(parser.getContext(), values);
}

void printPairs(mlir::AsmPrinter& printer, const Keys& keys, llvm::ArrayRef<int64_t> values) {
  printer << '[';
  for (size_t i = 0; i < values.size(); i += 2) {
    if (i > 0) printer << ", ";
    printPair(printer, keys, values[i], values[i + 1]);
  }
  printer << ']';
}

template <typename Pair, typename Attr>
std::vector<Pair> pairsOf(Attr attribute) {
  std::vector<Pair> pairs;
  const llvm::ArrayRef<int64_t> values = attribute ? attribute.getPairs() : llvm::ArrayRef<int64_t>();
  for (size_t i = 0; i < values.size(); i += 2) pairs.push_back({values[i], values[i + 1]});
  return pairs;
}

template <typename Attr, typename Pair>
Attr attrOf(mlir::MLIRContext* context, llvm::ArrayRef<Pair> pairs) {
  llvm::SmallVector<int64_t> values;
  for (const auto& [first, second] : pairs) values.append({first, second});
  return Attr::get(context, values);
}

}  // namespace

mlir::Attribute DimensionsAttr::parse(mlir::AsmParser& parser, mlir::Type) {
  return parsePairs<DimensionsAttr>(parser, kDimensionKeys);
}

void DimensionsAttr::print(mlir::AsmPrinter& printer) const {
  printPairs(printer, kDimensionKeys, getPairs());
}

mlir::Attribute PaddingAttr::parse(mlir::AsmParser& parser, mlir::Type) {
  return parsePairs<PaddingAttr>(parser, kPaddingKeys);
}

void PaddingAttr::print(mlir::AsmPrinter& printer) const { printPairs(printer, kPaddingKeys, getPairs()); }

mlir::Attribute DimensionListsAttr::parse(mlir::AsmParser& parser, mlir::Type) {
  llvm::SmallVector<DimensionsAttr> lists;
  if (parser.parseCommaSeparatedList(mlir::AsmParser::Delimiter::Square, [&] {
        return parser.parseCustomAttributeWithFallback(lists.emplace_back());
      })) {
    return {};
  }
  return get(parser.getContext(), lists);
}

void DimensionListsAttr::print(mlir::AsmPrinter& printer) const {
  printer << '[';
  llvm::interleaveComma(getLists(), printer, [&](DimensionsAttr list) { list.print(printer); });
  printer << ']';
}

mlir::Attribute PacketAttr::parse(mlir::AsmParser& parser, mlir::Type) {
  llvm::SmallVector<int64_t> fields;
  if (parsePair(parser, kPacketKeys, fields, 0)) return {};
  return get(parser.getContext(), fields[0], fields[1]);
}

void PacketAttr::print(mlir::AsmPrinter& printer) const {
  printPair(printer, kPacketKeys, getType(), getId());
}

bool isInteger(mlir::Attribute attribute) {
  const auto integer = mlir::dyn_cast<mlir::IntegerAttr>(attribute);
  return integer && integer.getValue().getBitWidth() <= 64;
}

bool isEnumerator(mlir::Attribute attribute, uint64_t count) {
  return isInteger(attribute) &&
         static_cast<uint64_t>(integerOf(mlir::cast<mlir::IntegerAttr>(attribute))) < count;
}

int64_t integerOf(mlir::IntegerAttr attribute) {
  const llvm::APInt value = attribute.getValue();
  const bool isUnsigned = attribute.getType().isUnsignedInteger() || value.getBitWidth() <= 1;
  return isUnsigned ? static_cast<int64_t>(value.getZExtValue()) : value.getSExtValue();
}

mlir::IntegerAttr integerAttr(mlir::MLIRContext* context, int64_t value) {
  return mlir::IntegerAttr::get(mlir::IntegerType::get(context, llvm::isInt<32>(value) ? 32 : 64), value);
}

aie::LockAction lockActionOf(mlir::IntegerAttr attribute) { return kLockActions[integerOf(attribute)]; }

mlir::IntegerAttr lockActionAttr(mlir::MLIRContext* context, aie::LockAction action) {
  return integerAttr(context, llvm::find(kLockActions, action) - kLockActions.begin());
}

Dimensions dimensionsOf(DimensionsAttr attribute) { return pairsOf<pattern::Dimension>(attribute); }

std::vector<aie::Padding> paddingOf(PaddingAttr attribute) { return pairsOf<aie::Padding>(attribute); }

std::optional<aie::PacketHeader> headerOf(PacketAttr attribute) {
  if (!attribute) return std::nullopt;
  return aie::PacketHeader{.id = attribute.getId(), .type = attribute.getType()};
}

DimensionsAttr dimensionsAttr(mlir::MLIRContext* context, const Dimensions& dimensions) {
  return attrOf<DimensionsAttr>(context, llvm::ArrayRef(dimensions));
}

PaddingAttr paddingAttr(mlir::MLIRContext* context, llvm::ArrayRef<aie::Padding> padding) {
  return attrOf<PaddingAttr>(context, padding);
}

void AieDialect::addAttributesAndTypes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "compiler-bridge/dialects/aie/attributes.cpp.inc"
      >();
  addTypes<ObjectFifoType, SubviewType>();
}

}  // namespace tilegauge::compiler::aie_ir
