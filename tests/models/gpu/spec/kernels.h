#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "isa/base/machine_file.h"
#include "models/gpu/spec/launch_plan.h"

namespace tilegauge::gpu::test {

inline Spec specOf(const std::string& machine, const std::vector<std::string>& settings = {}) {
  return readSpec(loadMachine(machine, settings));
}

/// A kernel `k(out, n)` with registers of every type, a shared array `tile` and a constant one `table`.
/// Its body starts at line 3. Registers that it never writes are ready from the start.
inline std::shared_ptr<const ptx::Kernel> kernelOf(const std::string& body,
                                                   const std::string& directives = "") {
  struct Owner {
    ptx::Module module;
    ptx::Kernel kernel;
  };
  auto owner = std::make_shared<Owner>();
  owner->module = ptx::parseModule(
      ".version 8.0 .target sm_80 .address_size 64 .const .align 4 .b8 table[256];\n"
      ".entry k(.param .u64 out, .param .u32 n) " +
          directives +
          " { .reg .pred p<9>; .reg .b16 h<9>; .reg .b32 r<300>; .reg .f32 f<300>; .reg .b64 a<9>;"
          " .reg .f64 d<9>; .shared .align 4 .b8 tile[1024];\n" +
          body + "\n}",
      "k.ptx");
  owner->kernel = ptx::decodeKernel(owner->module, owner->module.functions.back());
  return {owner, &owner->kernel};
}

inline Call callOf(uint64_t blocks, uint64_t threads) {
  return {.launch = {.grid = Extent{blocks, 1, 1}, .block = Extent{threads, 1, 1}},
          .location = {"workload.json", 7, 3}};
}

/// `text` again and again, with each `#` replaced by the count so far, and each `@@` by four times that.
inline std::string repeat(std::string_view text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) {
    std::string copy(text);
    for (size_t at = 0; (at = copy.find("@@")) != std::string::npos;)
      copy.replace(at, 2, std::to_string(4 * i));
    for (size_t at = 0; (at = copy.find('#')) != std::string::npos;) copy.replace(at, 1, std::to_string(i));
    result += copy;
  }
  return result;
}

}  // namespace tilegauge::gpu::test
