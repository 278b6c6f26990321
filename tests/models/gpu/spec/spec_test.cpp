#include <gmock/gmock.h>

#include <cmath>

#include "isa/base/error.h"
#include "tests/models/gpu/spec/kernels.h"

namespace tilegauge::gpu {
namespace {

using test::specOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

double gigabytesPerSecond(const Spec& spec) { return spec.dramBytesPerCycle() * spec.clockMhz / 1000; }

TEST(Spec, PeaksAreTheDatasheets) {
  struct Peaks {
    const char* machine;
    double fp32Tflops;
    double fp64Tflops;
    double dramGigabytes;
    uint64_t sharedBytes;
    std::vector<std::string> boost;
  };
  for (const Peaks& peaks :
       {Peaks{"v100", 14.1, 7.1, 898, 98304}, Peaks{"a100", 19.5, 9.7, 2039, 166912},
        Peaks{"a100-40gb", 19.5, 9.7, 1555, 166912, {"clock_mhz=1410"}},
        Peaks{"h100", 66.9, 33.5, 3352, 232448}, Peaks{"h200", 66.9, 33.5, 4814, 232448}}) {
    SCOPED_TRACE(peaks.machine);
    const Spec spec = specOf(peaks.machine, peaks.boost);
    const double tflopsAtFullRate = spec.smCount * 128 * 2 * spec.clockMhz / 1e6;
    EXPECT_NEAR(tflopsAtFullRate / spec.fp32Interval, peaks.fp32Tflops, 0.05);
    EXPECT_NEAR(tflopsAtFullRate / spec.fp64Interval, peaks.fp64Tflops, 0.05);
    EXPECT_NEAR(gigabytesPerSecond(spec), peaks.dramGigabytes, 1);
    EXPECT_EQ(spec.maxSharedBytesPerBlock, peaks.sharedBytes);
  }
}

TEST(Spec, TensorPeaksAreTheDatasheetsAtTheirClocks) {
  const auto tflops = [](const char* machine, uint32_t Spec::* macs, double megahertz) {
    const Spec spec = specOf(machine);
    return 2 * megahertz * spec.smCount * (spec.*macs) / 1e6;
  };
  EXPECT_NEAR(tflops("v100", &Spec::tensorF16Macs, 1530), 125, 1);
  EXPECT_NEAR(tflops("a100", &Spec::tensorF16Macs, 1410), 312, 1);
  EXPECT_NEAR(tflops("a100", &Spec::tensorTf32Macs, 1410), 156, 1);
  EXPECT_NEAR(tflops("a100", &Spec::tensorInt8Macs, 1410), 624, 1);
  EXPECT_NEAR(tflops("h100", &Spec::tensorF16Macs, 1830), 989, 1);
  EXPECT_NEAR(tflops("h100", &Spec::tensorFp8Macs, 1830), 1979, 1);
  EXPECT_NEAR(tflops("h100", &Spec::tensorF64Macs, 1980), 67, 1);
}

TEST(Spec, TheSmClockLeavesDramAlone) {
  EXPECT_DOUBLE_EQ(gigabytesPerSecond(specOf("h100", {"clock_mhz=700"})), gigabytesPerSecond(specOf("h100")));
}

TEST(Spec, RefusesAnUnknownOrAMissingParameter) {
  Machine machine = loadMachine("h100");
  machine.parameters["l3.latency"] = machine.parameters["l2.latency"];
  EXPECT_THAT([&] { readSpec(machine); },
              ThrowsMessage<InputError>(HasSubstr("'l3.latency' is not a parameter")));
  machine.parameters.erase("l3.latency");
  machine.parameters.erase("l2.latency");
  EXPECT_THAT([&] { readSpec(machine); },
              ThrowsMessage<InputError>(HasSubstr("lacks the parameter 'l2.latency'")));
}

TEST(Spec, EachRangeIncludesItsEndsAndNoMore) {
  const Machine h100 = loadMachine("h100");
  for (const ParameterHelp& help : parameterHelp()) {
    const auto read = [&](double value) {
      Machine machine = h100;
      machine.parameters.at(std::string(help.name)).values = {value};
      readSpec(machine);
    };
    SCOPED_TRACE(help.name);
    EXPECT_NO_THROW(read(help.least));
    EXPECT_NO_THROW(read(help.most));
    for (double value : {help.least - 1, help.most + 1, std::nan("")}) EXPECT_THROW(read(value), InputError);
  }
}

TEST(Spec, RefusesTheWrongKindOfValue) {
  EXPECT_THAT([] { specOf("h100", {"sm.count=1.5"}); },
              ThrowsMessage<InputError>(HasSubstr("'sm.count' is 1.5 where a whole number from 1 to 1024")));
  Machine machine = loadMachine("h100");
  machine.parameters["sm.count"] = machine.parameters["shared.carveouts_kib"];
  EXPECT_THAT([&] { readSpec(machine); }, ThrowsMessage<InputError>(HasSubstr("is a list where one number")));
}

}  // namespace
}  // namespace tilegauge::gpu
