#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "compiler-bridge/design.h"
#include "isa/base/error.h"
#include "isa/base/machine_file.h"

namespace tilegauge::compiler {
namespace {

using namespace aie::sequence;
using aie::ChannelId;
using aie::Direction;
using aie::TileId;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const aie::Spec& npu1() {
  static const aie::Spec spec = aie::readSpec(loadMachine("npu1"));
  return spec;
}

/// The body starts at line 3.
Source programWith(const std::string& body) {
  return {
      R"(aie.device(npu1) { %shim = aie.tile(1, 0) %mem = aie.tile(1, 1) %lock = aie.lock(%mem) )"
      R"(%rtp = aie.buffer(%mem) {sym_name = "rtp"} : memref<8xi32> )"
      R"(memref.global "private" constant @words : memref<2xi32> = dense<[7, -1]> )"
      R"(aie.shim_dma_allocation @in(%shim, MM2S, 1, <pkt_id = 5>) aie.shim_dma_allocation @out(%shim, S2MM, 0) )"
      R"(aie.bd_chain @twice(%b: memref<8xi32>, %l: index) { aie.use_lock(%l, Release, 2) )"
      R"(aie.dma_bd(%b : memref<8xi32>, 0, 4) aie.next_bd ^b ^b: aie.dma_bd(%b : memref<8xi32>, 4, 4) aie.end })"
      "\naie.runtime_sequence(%x: memref<16x64xi16>, %n: i32, %y: memref<1024xi32>) {\n" +
          body + "\n} }",
      "design.mlir"};
}

aie::Design lower(const std::string& body, int64_t n = 0) {
  const Source source = programWith(body);
  if (source.verdict().hasError()) throw std::logic_error(source.verdict().findings.front().message);
  const Call call = {
      .arguments = {{Argument::Pointer{"x"}}, {Argument::Integer{n}}, {Argument::Pointer{"y"}}}};
  return lowerDesign(source, call, npu1(), {});
}

template <typename Action>
std::vector<Action> all(const aie::Design& design) {
  std::vector<Action> actions;
  for (const Step& step : design.sequence.value()) {
    if (const auto* action = std::get_if<Action>(&step.action)) actions.push_back(*action);
  }
  return actions;
}

std::vector<int32_t> wordsWritten(const aie::Design& design) {
  std::vector<int32_t> words;
  for (const WriteWords& write : all<WriteWords>(design))
    words.push_back(static_cast<int32_t>(write.words.at(0)));
  return words;
}

std::string refusalOf(const std::string& body) {
  const Finding finding = lower(body).verdict.findings.at(0);
  return fmt::format("{}: {}: {}", finding.locations.front().line, finding.rule, finding.message);
}

TEST(RuntimeSequence, ACopyIsATaskWhoseOutermostDimensionRepeats) {
  const aie::Design design = lower(R"(
    aiex.npu.dma_memcpy_nd(%x[1, 0, 2, 4][3, 1, 2, 8][256, 0, 64, 1]) {id = 6, metadata = @in} : memref<16x64xi16>
    aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 8][0, 0, 0, 1]) {id = 7, metadata = @out} : memref<1024xi32>
    aiex.npu.dma_wait {symbol = @out})");
  const auto tasks = all<ConfigureTask>(design);
  const aie::Descriptor& read = tasks.at(0).chain.at(0);
  EXPECT_EQ(tasks[0].channel, (ChannelId{{1, 0}, Direction::MM2S, 1}));
  EXPECT_EQ(tasks[0].runs, 3);
  EXPECT_FALSE(tasks[0].issuesToken);
  EXPECT_EQ(read.access, (pattern::Strided{256 + 128 + 4, {{1, 0}, {2, 64}, {8, 1}}}));
  EXPECT_EQ(read.iteration, (pattern::Dimension{3, 256}));
  EXPECT_EQ(read.length, 16);
  EXPECT_EQ(read.id, 6);
  EXPECT_EQ(read.packet, (aie::PacketHeader{.id = 5}));
  EXPECT_TRUE(tasks.at(1).issuesToken);
  EXPECT_EQ(tasks[1].chain.at(0).buffer, (aie::BufferRef{true, 1}));
  EXPECT_EQ(all<StartTask>(design).at(1).task, 1);
  EXPECT_EQ(all<Sync>(design).at(0).channel, tasks[1].channel);
}

TEST(RuntimeSequence, TasksPassThroughLoopsAndChainsTakeArguments) {
  const aie::Design design = lower(R"(
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %first = aiex.dma_start_bd_chain @twice(%rtp, %lock) : (memref<8xi32>, index) on (%mem, MM2S, 3) {repeat_count = 4}
    %last = scf.for %i = %c0 to %n step %c1 iter_args(%previous = %first) -> index : i32 {
      %task = aiex.dma_configure_task_for @out repeat %i : i32 {
        aie.dma_bd(%y : memref<1024xi32> offset = %i len = 8)
        aie.end
      } {issue_token = true}
      aiex.dma_free_task(%previous)
      scf.yield %task : index
    }
    aiex.dma_await_task(%last))",
                                   2);
  const auto tasks = all<ConfigureTask>(design);
  ASSERT_EQ(tasks.size(), 3);
  EXPECT_EQ(tasks[0].runs, 5);
  EXPECT_EQ(tasks[0].chain.at(0).release->value, 2);
  EXPECT_EQ(tasks[0].chain.at(1).access.offset, 4);
  EXPECT_EQ(tasks[2].runs, 2);
  EXPECT_EQ(tasks[2].chain.at(0).access.offset, 1);
  EXPECT_EQ(all<FreeTask>(design).at(1).task, 1);
  EXPECT_EQ(all<AwaitTask>(design).at(0).task, 2);
}

TEST(RuntimeSequence, AViewKeepsItsStart) {
  const aie::Design design = lower(R"(
    %row = arith.index_cast %n : i32 to index
    %part = memref.subview %x[%row, 8][1, 32][1, 1] : memref<16x64xi16> to memref<32xi16, strided<[1], offset: ?>>
    %flat = memref.reinterpret_cast %part to offset: [0], sizes: [32], strides: [1]
        : memref<32xi16, strided<[1], offset: ?>> to memref<32xi16>
    aiex.npu.dma_memcpy_nd(%flat[0, 0, 0, 2][1, 1, 1, 4][0, 0, 0, 1]) {id = 0, metadata = @in} : memref<32xi16>
    aiex.npu.address_patch(%n : i32) buffer %flat : memref<32xi16> {addr = 0x0201D024 : ui32})",
                                   3);
  EXPECT_EQ(all<ConfigureTask>(design).at(0).chain.at(0).access.offset, 3 * 64 + 8 + 2);
  const PatchAddress patch = all<PatchAddress>(design).at(0);
  EXPECT_EQ(std::tuple(patch.tile, patch.offset, patch.hostBuffer, patch.plusBytes),
            std::tuple(TileId{1, 0}, 0x1D024, 0, (3 * 64 + 8) * 2 + 3));
}

TEST(RuntimeSequence, AnAddressIsInABufferInATileOrInTheArray) {
  const auto writes = all<WriteWords>(lower(R"(
    aiex.npu.write32 {buffer = @rtp, address = 3 : ui32, value = 1 : ui32}
    aiex.npu.maskwrite32 {column = 2, row = 3, address = 0x1F000 : ui32, value = 2 : ui32, mask = 6 : ui32}
    %words = memref.get_global @words : memref<2xi32>
    aiex.npu.blockwrite(%words) {address = 0x06400400 : ui32} : memref<2xi32>)"));
  const auto target = [&](size_t i) {
    return std::tuple(writes.at(i).tile, writes[i].offset, writes[i].buffer);
  };
  EXPECT_EQ(target(0), std::tuple(TileId{1, 1}, 12, std::optional<size_t>(0)));
  EXPECT_EQ(target(1), std::tuple(TileId{2, 3}, 0x1F000, std::nullopt));
  EXPECT_EQ(writes[1].mask, 6);
  EXPECT_EQ(target(2), std::tuple(TileId{3, 4}, 0x400, std::nullopt));
  EXPECT_THAT(writes[2].words, ElementsAre(7, 0xFFFFFFFF));
}

TEST(RuntimeSequence, RegisterFieldsBecomeRealValues) {
  const aie::Design design = lower(R"(
    aiex.npu.writebd {column = 1, row = 1, bd_id = 9, buffer_offset = 8, buffer_length = 6, d0_size = 2, d1_stride = 3,
                      iteration_size = 1, lock_acq_enable = 1, lock_acq_id = 64, lock_acq_val = 127, valid_bd = 1}
    aiex.npu.writebd {column = 1, row = 2, buffer_offset = 8}
    aiex.npu.push_queue(1, 1, S2MM : 2) {bd_id = 9, repeat_count = 1}
    aiex.npu.sync {column = 1, row = 0, direction = 1, channel = 0, column_num = 3, row_num = 1})");
  aie::BufferDescriptor expected = {.address = 8, .length = 6, .iterationWrap = 2, .acquire = {{64, -1}}};
  expected.dimensions[0].wrap = 2;
  expected.dimensions[1].step = 4;
  EXPECT_EQ(all<WriteDescriptor>(design).at(0).fields, expected);
  EXPECT_EQ(all<WriteDescriptor>(design).at(1).fields.address, 2);
  EXPECT_EQ(all<PushQueue>(design).at(0).runs, 2);
  EXPECT_EQ(all<Sync>(design).at(2).channel, (ChannelId{{3, 0}, Direction::MM2S, 0}));
}

TEST(RuntimeSequence, FollowsBranchesAndWhileLoops) {
  const std::string collatz = R"(
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    scf.while (%a = %n) : (i32) -> i32 {
      %goesOn = arith.cmpi ne, %a, %c1 : i32
      scf.condition(%goesOn) %a : i32
    } do {
    ^body(%a: i32):
      aiex.npu.rtp_write(@rtp, 0, %a) : i32
      %isOdd = arith.trunci %a : i32 to i1
      %next = scf.if %isOdd -> i32 {
        %triple = arith.muli %a, %c3 : i32
        %up = arith.addi %triple, %c1 : i32
        scf.yield %up : i32
      } else {
        %down = arith.shrui %a, %c1 : i32
        scf.yield %down : i32
      }
      scf.yield %next : i32
    })";
  EXPECT_THAT(wordsWritten(lower(collatz, 6)), ElementsAre(6, 3, 10, 5, 16, 8, 4, 2));
}

TEST(RuntimeSequence, ArithmeticWrapsAsTheHostsDoes) {
  using Function = int64_t (*)(int64_t, int64_t);
  static const std::vector<std::pair<std::string, Function>> operations = {
      {"subi", [](int64_t a, int64_t b) { return a - b; }},
      {"muli", [](int64_t a, int64_t b) { return a * b; }},
      {"divsi", [](int64_t a, int64_t b) { return a / b; }},
      {"remsi", [](int64_t a, int64_t b) { return a % b; }},
      {"divui",
       [](int64_t a, int64_t b) -> int64_t { return static_cast<uint32_t>(a) / static_cast<uint32_t>(b); }},
      {"floordivsi", [](int64_t a, int64_t b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }},
      {"ceildivsi", [](int64_t a, int64_t b) { return a / b + (a % b != 0 && (a < 0) == (b < 0)); }},
      {"maxui", [](int64_t a, int64_t b) -> int64_t { return std::max<uint32_t>(a, b); }}};
  std::string body;
  std::vector<int32_t> expected;
  EXPECT_TRUE(rc::check([&](int32_t a) {
    const int32_t b = *rc::gen::nonZero<int32_t>();
    for (const auto& [name, function] : operations) {
      body += fmt::format(
          "%a{0} = arith.constant {1} : i32 %b{0} = arith.constant {2} : i32 "
          "%c{0} = arith.{3} %a{0}, %b{0} : i32 aiex.npu.rtp_write(@rtp, 0, %c{0}) : i32\n",
          expected.size(), a, b, name);
      expected.push_back(static_cast<int32_t>(function(a, b)));
    }
  }));
  EXPECT_EQ(wordsWritten(lower(body)), expected);
}

TEST(RuntimeSequence, SaysWhatIsWrongWithAStep) {
  EXPECT_THAT(refusalOf("%t = aiex.dma_configure_task_for @in { aie.dma_bd(%y : memref<1024xi32>) aie.end }\n"
                        "aiex.dma_await_task(%t)"),
              HasSubstr("4: invalid-ir: this waits for a task that issues no token"));
  EXPECT_THAT(refusalOf("aiex.dma_start_task(%shim)"), HasSubstr("this needs a task"));
  EXPECT_THAT(refusalOf("%t = aiex.dma_configure_task_for @in { aie.end }"), HasSubstr("has no aie.dma_bd"));
  EXPECT_THAT(refusalOf("%t = aiex.dma_configure_task_for @in { aie.end ^lost: aie.end }"),
              HasSubstr("leads to this block"));
  EXPECT_THAT(refusalOf("%q = arith.divsi %n, %n : i32"), HasSubstr("divides by zero"));
  EXPECT_THAT(refusalOf("scf.for %i = %n to %n step %n : i32 {}"), HasSubstr("is not positive"));
  EXPECT_THAT(refusalOf("aiex.npu.writebd {buffer_offset = 2}"), HasSubstr("aie.dma-alignment"));
  EXPECT_THAT(refusalOf("aiex.dma_channel_reset(%shim, MM2S, 0)"), HasSubstr("have no reset"));
  EXPECT_THAT(
      refusalOf("aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 8][0, 0, 0, 1]) {id = 0, metadata = @ni} "
                ": memref<1024xi32>"),
      HasSubstr("@ni"));
}

TEST(RuntimeSequence, RefusesOneThatIsTooLong) {
  const std::string loop =
      "%c0 = arith.constant 0 : i32 %c1 = arith.constant 1 : i32 "
      "scf.for %i = %c0 to %n step %c1 : i32 { aiex.npu.rtp_write(@rtp, 0, %i) : i32 }";
  EXPECT_THAT([&] { lower(loop, 2'000'000'000); },
              ThrowsMessage<Unsupported>(HasSubstr("which is the limit")));
}

TEST(RuntimeSequence, WithoutItsScalarsHasStepsOnlyIfItNeedsNone) {
  const auto unbound = [](const std::string& body) {
    return lowerUnbound(programWith(body), npu1()).designs.at(0);
  };
  EXPECT_THAT(wordsWritten(unbound("%unused = arith.addi %n, %n : i32 aiex.npu.rtp_write(@rtp, 0, 9)")),
              ElementsAre(9));
  const aie::Design design = unbound("%m = arith.addi %n, %n : i32\naiex.npu.rtp_write(@rtp, 0, %m) : i32");
  EXPECT_FALSE(design.sequence);
  EXPECT_THAT(design.verdict.notChecked.at(0).why, HasSubstr("line 4 depends on a scalar"));
}

}  // namespace
}  // namespace tilegauge::compiler
