#include "tools/calibrate/arithmetic/card.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <stdexcept>

#include "tools/calibrate/arithmetic/probe/operands.h"

namespace tilegauge::probe {
namespace {

constexpr size_t kColumnBytes = kCases * sizeof(uint64_t);
constexpr size_t kMostColumns = 8;

}  // namespace

template <class... Arguments>
void Card::call(const char* function, Arguments... arguments) const {
  const auto entry = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, function));
  if (entry == nullptr) throw std::runtime_error(fmt::format("the CUDA driver has no {}", function));
  if (const int status = entry(arguments...); status != 0) {
    throw std::runtime_error(fmt::format("{} failed with CUDA error {}", function, status));
  }
}

Card::Card(const std::string& cubin) : library_(dlopen("libcuda.so.1", RTLD_NOW)) {
  if (library_ == nullptr)
    throw std::runtime_error("recording needs an NVIDIA driver: libcuda.so.1 is missing");
  void* context = nullptr;
  call("cuInit", 0U);
  call("cuDeviceGet", &device_, 0);
  call("cuDevicePrimaryCtxRetain", &context, device_);
  call("cuCtxSetCurrent", context);
  call("cuModuleLoad", &module_, cubin.c_str());
  call("cuMemAlloc_v2", &sources_, kMostColumns * kColumnBytes);
  call("cuMemAlloc_v2", &results_, kMostColumns * kColumnBytes);
}

std::string Card::name() const {
  std::array<char, 256> name{};
  call("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device_);
  return name.data();
}

Columns Card::run(const std::string& kernel, const Columns& sources, size_t results) const {
  for (size_t i = 0; i < sources.size(); ++i) {
    call("cuMemcpyHtoD_v2", sources_ + i * kColumnBytes, sources[i].data(), kColumnBytes);
  }
  call("cuMemsetD8_v2", results_, uint8_t{0}, results * kColumnBytes);
  void* function = nullptr;
  call("cuModuleGetFunction", &function, module_, kernel.c_str());
  const std::array<const void*, 2> arguments = {&sources_, &results_};
  call("cuLaunchKernel", function, unsigned{kCases / kBlockThreads}, 1U, 1U, unsigned{kBlockThreads}, 1U, 1U,
       0U, nullptr, arguments.data(), nullptr);
  Columns columns(results, std::vector<uint64_t>(kCases));
  for (size_t i = 0; i < results; ++i) {
    call("cuMemcpyDtoH_v2", columns[i].data(), results_ + i * kColumnBytes, kColumnBytes);
  }
  return columns;
}

}  // namespace tilegauge::probe
