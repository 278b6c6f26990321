// Strips must leave what the handlers leave.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <tuple>
#include <utility>

#include "isa/base/buffer.h"
#include "isa/core/builder.h"
#include "isa/core/execution/execution.h"

namespace tilegauge::core {
namespace {

using enum Operation;

constexpr Type kI32 = Type::integer(32);
constexpr int64_t kElements = 700;
constexpr size_t kBytes = 4 * kElements;
constexpr size_t kMemories = 3;

Access elementOf(Builder& b, Value memory, Value index, Type type = kI32, int64_t stride = 1) {
  return {.element = type,
          .memory = memory.first,
          .offset = b.constant(0).first,
          .dimensions = {{index.first, b.constant(kElements / stride).first, b.constant(stride).first}}};
}

/// All that can be seen of a run.
struct Effects {
  std::vector<std::byte> bytes;
  std::vector<uint8_t> marks;
  /// For each request.
  std::vector<std::pair<uint64_t, uint64_t>> cyclesAndSteps;
  std::vector<uint64_t> cyclesByLine;
  /// For each memory, a 1 on the bytes that were read, and then on those that were written.
  std::string touched = std::string(2 * kMemories * kBytes, 0);
  std::string fault;
  Request::Kind end = Request::Kind::End;

  bool operator==(const Effects&) const = default;
};

struct Outcome {
  Effects effects;
  uint64_t tripsInStrips = 0;
  std::vector<std::tuple<uint32_t, uint64_t, uint64_t>> lastTouches;
};

struct Setting {
  uint64_t budget = 1'000'000;
  /// The third memory starts this many elements into the second. At kElements they are apart.
  int64_t overlap = kElements;
  std::optional<size_t> unwrittenByte;
};

Outcome run(const Program& program, const Setting& setting, bool allowsStrips) {
  Outcome outcome;
  Effects& effects = outcome.effects;
  static const Tensor kData = toTensor({{ElementType::U8, {kMemories * kBytes}}, Buffer::Random{1}});
  effects.bytes = kData.data;
  effects.marks.resize(effects.bytes.size());
  if (setting.unwrittenByte) effects.marks[*setting.unwrittenByte] = kUnwritten;
  std::vector<Memory> memories;
  for (const int64_t first : {int64_t{0}, kElements, kElements + setting.overlap})
    memories.push_back({&effects.bytes[4 * first], &effects.marks[4 * first], kBytes});
  Costs costs{.loops = std::vector<uint64_t>(program.loops.size(), 3)};
  for (const Block& block : program.blocks) {
    costs.blocks.push_back(costs.blocks.size() + block.size());
    costs.shares.emplace_back(block.size(), 1);
  }

  Execution execution(program, costs, memories, /*hasValues=*/true, numeric::Rounding::Down);
  for (BlockState& block : execution.blocks)
    block.pace.pause = allowsStrips ? block.pace.pause : StripPace::kForEver;
  do {
    const Request& request = execution.resume(setting.budget, {});
    effects.cyclesAndSteps.emplace_back(request.cycles, execution.steps);
    outcome.lastTouches.clear();
    for (const auto& [touch, location] : request.touches) {
      outcome.lastTouches.emplace_back(location, touch.begin, touch.end);
      std::memset(&effects.touched[(2 * touch.memory + (touch.isWrite ? 1 : 0)) * kBytes + touch.begin], 1,
                  touch.end - touch.begin);
    }
    effects.end = request.kind;
    if (request.fault != nullptr) effects.fault = request.fault->message;
  } while (effects.end == Request::Kind::BudgetUsed);
  effects.cyclesByLine = execution.tally().cycles;
  outcome.tripsInStrips = execution.strips.trips();
  return outcome;
}

/// One loop of integer and bf16 arithmetic, with branches and running values, on addresses of all kinds.
class AnyLoop {
 public:
  explicit AnyLoop(uint32_t seed) : random_(seed) {
    for (size_t i = 0; i < kMemories; ++i) memories_.push_back(b_.addMemory("m" + std::to_string(i)));
    for (size_t i = 0; i < 3; ++i) variables_.push_back(b_.variable(static_cast<int64_t>(i), kI32));
  }

  Program build() && {
    const Type type = below(3) == 0 ? kI32 : kIndex;
    const Value end = b_.constant(below(8) == 0 ? 800 : 9 + below(330), type);
    const Value step = b_.constant(1 + below(2), type);
    if (below(3) != 0) {
      b_.loop(b_.constant(0, type), end, step, [&](Value index) { trip(index); });
    } else {
      const Variable index = b_.variable(0, type);
      const Builder::Label head = b_.label();
      const Builder::Label exit = b_.label();
      b_.place(head);
      b_.jumpUnless(b_.compute(LessS, index.registers, end), exit);
      trip(index.registers);
      if (below(3) == 0) b_.jumpUnless(rarelyFalse(), exit);
      b_.write(index, b_.compute(Add, index.registers, step));
      b_.jump(head);
      b_.place(exit);
    }
    for (size_t i = 0; i < variables_.size(); ++i)
      b_.store(elementOf(b_, memories_[0], b_.constant(static_cast<int64_t>(i))), b_.read(variables_[i]));
    return std::move(b_).finish();
  }

 private:
  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }
  Value number() { return below(2) == 0 ? values_.back() : values_[below(std::ssize(values_))]; }
  Value rarelyFalse() {
    return b_.compute(NotEqual, b_.compute(And, number(), b_.constant(0x707, kI32)),
                      b_.constant(0x105, kI32));
  }

  void trip(Value index) {
    index_ = b_.convert(Resize, index, kIndex);
    values_ = {b_.constant(5, kI32), b_.convert(Resize, index, kI32)};
    statements(2 + below(6), 0);
  }

  Access anyElement(Value memory, Type type = kI32) {
    switch (below(9)) {
      case 0: return elementOf(b_, memory, b_.constant(below(2)), type);
      case 1: return elementOf(b_, memory, b_.compute(Add, index_, b_.constant(below(4) - 1)), type);
      case 2:
        return elementOf(b_, memory, b_.compute(Sub, b_.constant(kElements - 1 - below(2)), index_), type);
      case 3: return elementOf(b_, memory, b_.compute(And, number(), b_.constant(15, kI32)), type);
      case 4: return elementOf(b_, memory, index_, type, 2);
      case 5:
        return elementOf(b_, memory, b_.compute(Add, b_.compute(Mul, index_, b_.constant(2)), b_.constant(1)),
                         type);
      default: return elementOf(b_, memory, index_, type);
    }
  }

  Value combined(Value a) {
    constexpr std::array kOperations = {Add, Add, Sub, Mul, Xor, MaxS, DivS, ShrU};
    const Operation operation = kOperations[below(kOperations.size())];
    const Value other = number();
    return below(2) == 0 ? b_.compute(operation, a, other) : b_.compute(operation, other, a);
  }

  void statements(int64_t count, int depth) {
    const size_t visible = values_.size();
    while (count-- > 0) statement(depth);
    if (depth > 0) values_.resize(visible);
  }

  void statement(int depth) {
    b_.setLocation({"loop", ++line_});
    const Value memory = memories_[below(kMemories)];
    const Variable variable = variables_[below(3)];
    switch (below(depth < 2 ? 13 : 10)) {
      case 0:
      case 1: return values_.push_back(b_.load(anyElement(memory)));
      case 2: return values_.push_back(combined(number()));
      case 3: return values_.push_back(b_.read(variable));
      case 4: return b_.write(variable, below(3) == 0 ? number() : combined(b_.read(variable)));
      case 5:
      case 6: return b_.store(anyElement(memory), number());
      case 7: {
        const Access element = anyElement(memory);
        const Value old = b_.load(element);
        b_.store(below(3) == 0 ? anyElement(memory) : element, combined(below(2) == 0 ? old : combined(old)));
        if (below(4) == 0) values_.push_back(old);
        return;
      }
      case 8: {
        const Type half = {Type::Kind::BF16, 16};
        const Access element = anyElement(memory, half);
        return b_.store(element, b_.compute(AddF, b_.load(element), b_.convert(FromS, number(), half)));
      }
      case 9: return b_.require(rarelyFalse(), {"assertion", "it is {}", {number()}});
      case 10:
        return b_.loop(b_.constant(below(2)), b_.constant(below(5)), b_.constant(1), [&](Value tap) {
          const Value outer = std::exchange(index_, below(2) == 0 ? index_ : b_.compute(Add, index_, tap));
          statements(1 + below(3), depth + 1);
          index_ = outer;
        });
      default: {
        const Value isOdd =
            b_.compute(NotEqual, b_.compute(And, number(), b_.constant(1, kI32)), b_.constant(0, kI32));
        const std::function<void()> arm = [&] { statements(1 + below(2), depth + 1); };
        b_.ifThen(isOdd, arm, below(2) == 0 ? arm : nullptr);
      }
    }
  }

  std::mt19937 random_;
  Builder b_;
  std::vector<Value> memories_;
  std::vector<Variable> variables_;
  Value index_;
  std::vector<Value> values_;
  uint32_t line_ = 0;
};

TEST(Strips, LeaveWhatTheHandlersLeave) {
  int inStrips = 0;
  EXPECT_TRUE(rc::check([&] {
    const auto seed = *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<uint32_t>()));
    for (const uint32_t variant : {seed, seed + 1, seed + 2}) {
      const Program program = AnyLoop(variant).build();
      Setting setting;
      if (variant % 3 == 0) setting.budget = 200 + variant % 2000;
      if (variant % 5 == 0) setting.overlap = variant / 5 % 3;
      if (variant % 7 == 0) setting.unwrittenByte = variant / 7 % (kMemories * kBytes);
      const Outcome quick = run(program, setting, true);
      RC_ASSERT(quick.effects == run(program, setting, false).effects);
      inStrips += quick.tripsInStrips > 0 ? 1 : 0;
    }
  }));
  EXPECT_GT(inStrips, 75);
}

using Body = std::function<void(Builder&, Value x, Value y, Value index)>;

/// The trips, of 600, that run in strips.
uint64_t tripsInStrips(const Body& body, const Setting& setting = {}) {
  Builder b;
  const Value x = b.addMemory("x");
  const Value y = b.addMemory("y");
  b.addMemory("unused");
  b.loop(b.constant(0), b.constant(600), b.constant(1), [&](Value index) { body(b, x, y, index); });
  const Program program = std::move(b).finish();
  const Outcome quick = run(program, setting, true);
  const Outcome slow = run(program, setting, false);
  EXPECT_EQ(quick.effects, slow.effects);
  EXPECT_EQ(quick.lastTouches, slow.lastTouches);
  return quick.tripsInStrips;
}

TEST(Strips, TakeAStencilAndNameTheLinesThatTheHandlersName) {
  EXPECT_EQ(tripsInStrips([](Builder& b, Value x, Value y, Value index) {
              Value sum = b.constant(0, kI32);
              for (const uint32_t tap : {0, 2, 1}) {
                b.setLocation({"stencil", tap + 1});
                sum = b.compute(Add, sum, b.load(elementOf(b, x, b.compute(Add, index, b.constant(tap)))));
              }
              b.store(elementOf(b, y, index), sum);
            }),
            600);
}

TEST(Strips, TakeAFilterWhoseTapsAreALoop) {
  EXPECT_EQ(tripsInStrips([](Builder& b, Value x, Value y, Value index) {
              b.loop(b.constant(0), b.constant(3), b.constant(1), [&](Value tap) {
                const Access sum = elementOf(b, y, index);
                b.store(sum,
                        b.compute(Add, b.load(sum), b.load(elementOf(b, x, b.compute(Add, index, tap)))));
              });
            }),
            600);
}

TEST(Strips, TakeASumInMemoryAndAHistogram) {
  for (const int64_t bins : {1, 16}) {
    EXPECT_EQ(tripsInStrips([&](Builder& b, Value x, Value y, Value index) {
                const Value value = b.load(elementOf(b, x, index));
                const Access bin = elementOf(
                    b, y, bins == 1 ? b.constant(0) : b.compute(And, value, b.constant(bins - 1, kI32)));
                b.store(bin, b.compute(Add, b.load(bin), value));
              }),
              600);
  }
}

TEST(Strips, TakeAPrefixSumIntoUnwrittenElements) {
  const Body sum = [](Builder& b, Value x, Value y, Value index) {
    const Value total = b.compute(Add, b.load(elementOf(b, y, index)), b.load(elementOf(b, x, index)));
    b.store(elementOf(b, y, b.compute(Add, index, b.constant(1))), total);
  };
  EXPECT_EQ(tripsInStrips(sum, {.unwrittenByte = kBytes + 4}), 600);
  EXPECT_EQ(tripsInStrips(sum, {.unwrittenByte = kBytes}), 0);
}

TEST(Strips, LeaveOtherMeetingsInMemoryToTheHandlers) {
  const auto shift = [](int64_t from, int64_t to) {
    return tripsInStrips([=](Builder& b, Value x, Value y, Value index) {
      const auto at = [&](int64_t offset) {
        return elementOf(b, x, b.compute(Add, index, b.constant(offset)));
      };
      const Value value = b.load(at(from));
      b.store(at(to), value);
      b.store(elementOf(b, y, index), value);
    });
  };
  EXPECT_EQ(shift(1, 0), 600);
  EXPECT_EQ(shift(0, 1), 0);
}

TEST(Strips, ALoopThatComesToRestIsStillIdle) {
  Builder b;
  for (size_t i = 0; i < kMemories; ++i) b.addMemory("unused");
  const Variable count = b.variable(0);
  const Builder::Label head = b.label();
  const Builder::Label exit = b.label();
  b.place(head);
  b.jumpUnless(b.compute(LessS, count.registers, b.constant(2000)), exit);
  b.write(count, b.compute(MinS, b.compute(Add, count.registers, b.constant(1)), b.constant(1000)));
  b.jump(head);
  b.place(exit);
  const Program program = std::move(b).finish();
  EXPECT_EQ(run(program, {}, true).effects, run(program, {}, false).effects);
  EXPECT_EQ(run(program, {}, true).effects.end, Request::Kind::Idle);
}

}  // namespace
}  // namespace tilegauge::core
