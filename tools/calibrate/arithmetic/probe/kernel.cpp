#include <fmt/core.h>

#include "tools/calibrate/arithmetic/probe/operands.h"
#include "tools/calibrate/arithmetic/probe/probe.h"

namespace tilegauge::probe {
namespace {

using ptx::Type;

std::string registerType(Type type) { return type == Type::Pred ? "pred" : fmt::format("b{}", bitsOf(type)); }

std::string load(Type type, const std::string& name, size_t column) {
  const size_t offset = column * kCases * sizeof(uint64_t);
  if (type != Type::Pred) return fmt::format("ld.global.b{} {}, [%in+{}];\n", bitsOf(type), name, offset);
  return fmt::format("ld.global.b32 %t, [%in+{}]; setp.ne.u32 {}, %t, 0;\n", offset, name);
}

std::string store(Type type, const std::string& name, size_t column) {
  const size_t offset = column * kCases * sizeof(uint64_t);
  if (type != Type::Pred) return fmt::format("st.global.b{} [%out+{}], {};\n", bitsOf(type), offset, name);
  return fmt::format("selp.u32 %t, 1, 0, {}; st.global.b32 [%out+{}], %t;\n", name, offset);
}

}  // namespace

std::string Probe::kernel(const std::string& name) const {
  std::string declarations;
  std::string loads;
  std::string stores;
  size_t next = 0;
  const auto declare = [&](Type type, bool isCarry) {
    if (isCarry) return std::string("%carry");
    declarations += fmt::format(".reg .{} %v{};\n", registerType(type), next);
    return fmt::format("%v{}", next++);
  };
  for (size_t i = 0; i < results_.size(); ++i) {
    stores +=
        store(results_[i], declare(results_[i], arithmetic_.writesCarry && i + 1 == results_.size()), i);
  }
  for (size_t i = 0; i < sources_.size(); ++i) {
    loads += load(sources_[i], declare(sources_[i], arithmetic_.readsCarry && i + 1 == sources_.size()), i);
  }
  return fmt::format(R"(// {}
.visible .entry {}(.param .u64 sources, .param .u64 results) {{
.reg .b64 %in, %out; .reg .b32 %t, %thread; .reg .pred %carry;
{}mov.u32 %t, %ctaid.x; mov.u32 %thread, %tid.x; mad.lo.u32 %t, %t, {}, %thread;
ld.param.u64 %in, [sources]; mad.wide.u32 %in, %t, 8, %in;
ld.param.u64 %out, [results]; mad.wide.u32 %out, %t, 8, %out;
{}{}{}}}
)",
                     text_, name, declarations, kBlockThreads, loads,
                     atomic_ != nullptr ? atomicBody() : body(), stores);
}

std::string Probe::body() const {
  return fmt::format(
      "{}{};\n{}", arithmetic_.readsCarry ? "selp.u32 %t, 1, 0, %carry; add.cc.u32 %t, %t, -1;\n" : "",
      instruction_, arithmetic_.writesCarry ? "addc.u32 %t, 0, 0; setp.ne.u32 %carry, %t, 0;\n" : "");
}

std::string Probe::atomicBody() const {
  const std::string mnemonic = text_.substr(0, text_.find(' '));
  const bool isShared = mnemonic.starts_with("atom.shared");
  const std::string address =
      isShared ? fmt::format(
                     ".shared .b64 cells[{}]; mov.u64 %cell, cells; mad.wide.u32 %cell, %thread, 8, %cell;",
                     kBlockThreads)
               : "mov.u64 %cell, %out;";
  const std::string update =
      mnemonic.find(".v2.") != std::string::npos
          ? fmt::format(".reg .b16 %a, %b; mov.b32 {{%a, %b}}, %v2; {} {{%a, %b}}, [%cell], {{%a, %b}};",
                        mnemonic)
          : fmt::format("{} %v0, [%cell], %v2{};", mnemonic, sources_.size() == 3 ? ", %v3" : "");
  return fmt::format(
      ".reg .b64 %cell; {0}\nst.volatile.{1}.b{2} [%cell], %v1;\n{3}\nld.volatile.{1}.b{2} %v0, [%cell];\n",
      address, isShared ? "shared" : "global", bitsOf(results_[0]), update);
}

}  // namespace tilegauge::probe
