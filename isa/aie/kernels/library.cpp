#include "isa/aie/kernels/library.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "isa/aie/kernels/stock.h"
#include "isa/base/error.h"
#include "isa/base/text.h"

namespace tilegauge::aie {
namespace {

using stock::Access;

/// No stock name is near this long, and matching a pattern recurses.
constexpr size_t kLongestName = 100;

/// Far past any memory, and small enough that no product overflows.
uint64_t extentOf(int64_t elements, ElementType type) {
  return std::min(elements, int64_t{1} << 40) * bytesOf(type);
}

class StockKernel final : public Kernel {
 public:
  StockKernel(std::string title, stock::Definition definition, std::function<uint64_t(const Work&)> cyclesOf)
      : title_(std::move(title)), definition_(std::move(definition)), cyclesOf_(std::move(cyclesOf)) {}

  Effects effects(stock::Arguments arguments) const override {
    const stock::Plan plan = definition_.plan(arguments);
    Effects effects{cyclesOf_(plan.work)};
    for (const Access& access : plan.accesses) {
      const uint32_t memory = arguments[access.parameter].memory;
      const uint64_t begin = beginOf(access, arguments);
      const uint64_t end = begin + extentOf(access.elements, access.type);
      if (access.kind != Access::Kind::Write) effects.touches.push_back({memory, begin, end, false});
      if (access.kind != Access::Kind::Read) effects.touches.push_back({memory, begin, end, true});
    }
    if (const auto* product = std::get_if<ProductWork>(&plan.work)) {
      effects.macs = static_cast<uint64_t>(product->m) * product->k * product->n;
      effects.macType = product->operands;
    }
    return effects;
  }

  bool hasValues() const override { return true; }

  void run(stock::Arguments arguments, std::span<const core::Memory> memories,
           numeric::Rounding& rounding) const override {
    std::vector<stock::Operand> operands;
    for (const Access& access : definition_.plan(arguments).accesses) {
      const core::Memory& memory = memories[arguments[access.parameter].memory];
      const uint64_t begin = beginOf(access, arguments);
      operands.push_back({memory.bytes + begin, memory.undefined + begin, access.type, access.elements});
    }
    definition_.run(operands, arguments, rounding);
  }

  std::string describe() const override {
    return definition_.assumption.empty() ? title_ : title_ + ": " + definition_.assumption;
  }

 private:
  static uint64_t beginOf(const Access& access, stock::Arguments arguments) {
    return arguments[access.parameter].offsetBytes + extentOf(access.offset, access.type);
  }

  std::string title_;
  stock::Definition definition_;
  std::function<uint64_t(const Work&)> cyclesOf_;
};

class UnknownKernel final : public Kernel {
 public:
  UnknownKernel(std::string description, uint64_t cycles)
      : description_(std::move(description)), cycles_(cycles) {}

  Effects effects(stock::Arguments /*arguments*/) const override { return {cycles_}; }
  bool hasValues() const override { return false; }
  void run(stock::Arguments /*arguments*/, std::span<const core::Memory> /*memories*/,
           numeric::Rounding& /*rounding*/) const override {
    throw std::logic_error("a kernel without values was run");
  }
  std::string describe() const override { return description_; }

 private:
  std::string description_;
  uint64_t cycles_;
};

const std::vector<std::pair<std::regex, stock::Entry>>& entries() {
  static const auto all = [] {
    std::vector<std::pair<std::regex, stock::Entry>> compiled;
    for (const auto group : {stock::productKernels(), stock::loopKernels()}) {
      for (const stock::Entry& entry : group) compiled.emplace_back(entry.pattern, entry);
    }
    return compiled;
  }();
  return all;
}

/// Throws Misfit.
std::optional<stock::Definition> define(const std::string& name, stock::Request request) {
  if (name.size() > kLongestName) return std::nullopt;
  for (const auto& [pattern, entry] : entries()) {
    if (std::regex_match(name, request.groups, pattern)) return entry.define(request);
  }
  return std::nullopt;
}

bool asksForStock(const KernelSettings& settings) {
  return !settings.like.empty() || settings.mmul || settings.bColumnMajor || settings.cColumnMajor ||
         settings.bfp16 || settings.bitWidth;
}

[[noreturn]] void refuseName(const std::string& name, const KernelSettings& settings) {
  std::vector<std::string> examples;
  for (const auto& [pattern, entry] : entries()) examples.emplace_back(entry.example);
  throw InputError(settings.location,
                   fmt::format("{} is no stock kernel{}; {}", quote(name),
                               settings.like.empty() ? ", so its build flags need 'like'" : "",
                               cureFor(name, examples, "kinds of stock kernel")));
}

/// The least that a kernel which looks at all of its operands could take.
uint64_t onePassOver(const Declaration& declaration, const KernelTarget& target) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 24;
  LoopWork work{.type = ElementType::I8, .loads = 1};
  for (const core::ExternalParameter& parameter : declaration.parameters) {
    if (parameter.isMemory && std::ranges::count(parameter.type.shape, kDynamicSize) == 0)
      work.elements += std::min(parameter.type.bytes(), kMostBytes);
  }
  return target.cyclesOf(work);
}

}  // namespace

std::string withoutDigest(const std::string& function) {
  constexpr size_t kDigits = 8;
  const size_t end = function.find_first_not_of("0123456789abcdef");
  return end != std::string::npos && end >= kDigits && function[end] == '_' ? function.substr(end + 1)
                                                                            : function;
}

std::optional<std::array<int64_t, 3>> productSizes(int64_t a, int64_t b, int64_t c) {
  if (a <= 0 || b <= 0 || c <= 0) return std::nullopt;
  const int64_t m = std::llround(std::sqrt(static_cast<double>(a) * c / b));
  if (m == 0 || a % m != 0 || c % m != 0 || a / m * (c / m) != b) return std::nullopt;
  return std::array{m, a / m, c / m};
}

std::shared_ptr<const Kernel> makeKernel(const Declaration& declaration, const KernelSettings& settings,
                                         const KernelTarget& target) {
  const std::string name = settings.like.empty() ? withoutDigest(declaration.name) : settings.like;
  const std::string cost = settings.cycles ? fmt::format(", at {} cycles a call", *settings.cycles) : "";
  std::string why = "has no body and is no stock kernel";
  try {
    if (auto definition = define(name, {{}, declaration, settings, target})) {
      const auto fixed = [cycles = settings.cycles](const Work&) { return cycles.value_or(0); };
      return std::make_shared<StockKernel>(fmt::format("@{} is the stock kernel{}{}", declaration.name,
                                                       name == declaration.name ? "" : " " + name, cost),
                                           std::move(*definition), settings.cycles ? fixed : target.cyclesOf);
    }
    if (asksForStock(settings)) refuseName(name, settings);
  } catch (const stock::Misfit& misfit) {
    why = fmt::format("cannot be the stock kernel {}, which {}", name, misfit.what());
    if (asksForStock(settings))
      throw InputError(settings.location, fmt::format("@{} {}", declaration.name, why));
  }
  const uint64_t cycles = settings.cycles.value_or(onePassOver(declaration, target));
  return std::make_shared<UnknownKernel>(
      fmt::format("@{} {}; it is taken to cost {} cycles{}", declaration.name, why, cycles,
                  settings.cycles ? "" : ", one pass over its operands, unless 'kernels' gives its 'cycles'"),
      cycles);
}

}  // namespace tilegauge::aie
