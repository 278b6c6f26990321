#include "tests/compiler-bridge/aie/matmul/product_text.h"

#include <fmt/format.h>

namespace tilegauge::compiler {
namespace {

constexpr const char* kFunction = R"(
!a = tensor<{batch}x{left}x{type}>
!b = tensor<{right}x{type}>
!c = tensor<{batch}x{m}x{n}x{sum}>
!e = tensor<{extra}{sum}>
!r = tensor<{batch}x{m}x{n}x{result}>
#all = affine_map<(b, m, n) -> (b, m, n)>
func.func @main(%a: !a, %b: !b, %e: !e) -> !r {{
  %zero = arith.constant {zero} : {sum}
  %empty = tensor.empty() : !c
  %zeros = linalg.fill ins(%zero : {sum}) outs(%empty : !c) -> !c
  %c = linalg.contract indexing_maps = [affine_map<(b, m, n, k) -> (b, {leftMap})>,
      affine_map<(b, m, n, k) -> ({rightMap})>, affine_map<(b, m, n, k) -> (b, m, n)>]
      ins(%a, %b : !a, !b) outs({start} : !c) -> !c
  %out = tensor.empty() : !r
  %r = linalg.generic {{indexing_maps = [#all, affine_map<(b, m, n) -> ({extraMap})>, #all],
      iterator_types = ["parallel", "parallel", "parallel"]}} ins(%c, %e : !c, !e) outs(%out : !r) {{
  ^bb0(%x: {sum}, %y: {sum}, %unused: {result}):
    %added = arith.{add} %x, %y : {sum}
    %relu = arith.{max} %added, %zero : {sum}
    %final = arith.{cast} {value} : {sum} to {result}
    linalg.yield %final : {result}
  }} -> !r
  return %r : !r
}}
)";

}  // namespace

std::string ProductText::text() const {
  const bool isFloat = type[0] != 'i';
  const std::string sum = isFloat ? "f32" : "i32";
  const std::string result = narrows ? type : sum;
  const auto pair = [](auto first, auto second, bool swaps, const char* between) {
    return swaps ? fmt::format("{}{}{}", second, between, first)
                 : fmt::format("{}{}{}", first, between, second);
  };
  std::pair<std::string, std::string> shapeAndMap{fmt::format("{}x{}x{}x", batch, m, n), "b, m, n"};
  if (extra == Extra::BiasAlongN) shapeAndMap = {fmt::format("{}x", n), "n"};
  if (extra == Extra::BiasAlongM) shapeAndMap = {fmt::format("{}x", m), "m"};
  if (extra == Extra::Scalar) shapeAndMap = {};
  const char* narrowing = isFloat ? "truncf" : "trunci";
  return fmt::format(
      fmt::runtime(kFunction), fmt::arg("batch", batch), fmt::arg("m", m), fmt::arg("n", n),
      fmt::arg("type", type), fmt::arg("sum", sum), fmt::arg("result", result),
      fmt::arg("left", pair(m, k, transposesLeft, "x")),
      fmt::arg("leftMap", pair('m', 'k', transposesLeft, ", ")),
      fmt::arg("right", (sharesRight ? "" : fmt::format("{}x", batch)) + pair(k, n, transposesRight, "x")),
      fmt::arg("rightMap", (sharesRight ? "" : "b, ") + pair('k', 'n', transposesRight, ", ")),
      fmt::arg("extra", shapeAndMap.first), fmt::arg("extraMap", shapeAndMap.second),
      fmt::arg("zero", isFloat ? "0.0" : "0"), fmt::arg("start", extra == Extra::Initial ? "%e" : "%zeros"),
      fmt::arg("add", isFloat ? "addf" : "addi"), fmt::arg("max", isFloat ? "maximumf" : "maxsi"),
      fmt::arg("cast", result == sum ? "bitcast" : narrowing),
      fmt::arg("value", extra == Extra::None || extra == Extra::Initial ? "%x" : "%relu"));
}

}  // namespace tilegauge::compiler
