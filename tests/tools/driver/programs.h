#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <string>
#include <vector>

#include "isa/base/element.h"
#include "tests/support/scratch.h"
#include "tools/driver/data/npy.h"
#include "tools/driver/driver.h"

namespace tilegauge::driver {

/// y[i] = a * x[i], for one block.
inline constexpr const char* kScalePtx = R"(.version 8.0
.target sm_70
.address_size 64
.visible .entry scale(.param .f32 a, .param .u64 x, .param .u64 y) {
  .reg .b32 %t; .reg .f32 %f<2>; .reg .b64 %x, %y, %o;
  ld.param.f32 %f0, [a]; ld.param.u64 %x, [x]; ld.param.u64 %y, [y];
  mov.u32 %t, %tid.x; mul.wide.u32 %o, %t, 4; add.s64 %x, %x, %o; add.s64 %y, %y, %o;
  ld.global.f32 %f1, [%x]; mul.f32 %f1, %f1, %f0;
  st.global.f32 [%y], %f1;
  ret;
}
)";

inline constexpr const char* kAddMlir =
    R"(func.func @add(%a: tensor<2x3xf32>, %b: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = tosa.add %a, %b : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
)";

template <typename Element>
std::string rawBytes(const std::vector<Element>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Element)};
}

/// A .npy file of version 1, spelt without the writer under test.
inline std::string npyFile(const std::string& description, const std::string& shape, const std::string& body,
                           const std::string& isFortranOrder = "False") {
  const std::string header =
      "{'descr': '" + description + "', 'fortran_order': " + isFortranOrder + ", 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\1") + '\0' + static_cast<char>(header.size()) + '\0' + header + body;
}

inline std::vector<double> valuesOf(const Tensor& tensor) {
  const ElementType type = tensor.type.element;
  std::vector<double> values(tensor.type.elements());
  for (size_t i = 0; i < values.size(); ++i) values[i] = valueOf(type, loadElement(type, tensor.data, i));
  return values;
}

inline std::vector<std::string> rulesOf(const report::Report& report) {
  std::vector<std::string> rules;
  rules.reserve(report.verdict.findings.size());
  for (const Finding& finding : report.verdict.findings) rules.push_back(finding.rule);
  return rules;
}

/// Works in a folder that has scale.ptx and add.mlir.
class WithPrograms : public testing::Test {
 protected:
  WithPrograms() {
    put("scale.ptx", kScalePtx);
    put("add.mlir", kAddMlir);
  }

  /// Writes w.json, with the buffers on line 2 and the calls on line 3.
  static void putWorkload(const std::string& program, const std::string& buffers, const std::string& calls) {
    put("w.json", R"({"machine": "h100", "program": ")" + program + "\", \"buffers\": {\n" + buffers +
                      "}, \"calls\": [\n" + calls + "]}");
  }

  static Job open(const std::string& program, const std::string& buffers, const std::string& calls,
                  const Options& options = {}) {
    putWorkload(program, buffers, calls);
    return Job({"w.json"}, options);
  }

  static std::string refusal(const std::string& program, const std::string& buffers,
                             const std::string& calls) {
    return refusalOf([&] { open(program, buffers, calls).check(); });
  }

  Scratch scratch;
};

}  // namespace tilegauge::driver
