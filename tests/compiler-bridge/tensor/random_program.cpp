#include "tests/compiler-bridge/tensor/random_program.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

namespace tilegauge::compiler {
namespace {

using Sizes = std::vector<int64_t>;
using Words = std::vector<std::string>;

constexpr int64_t kMostElements = 12000;
constexpr int64_t kMostPoints = 100000;

int64_t product(const Sizes& sizes) {
  return std::reduce(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies());
}

std::string typeOf(const Sizes& shape) {
  return fmt::format("tensor<{}{}i32>", fmt::join(shape, "x"), shape.empty() ? "" : "x");
}

struct Named {
  std::string name;
  Sizes shape;
};

/// An operand's indexing expressions, and the shape that they span.
struct Indexing {
  Words expressions;
  Sizes shape;

  void add(const std::string& expression, int64_t size) {
    expressions.push_back(expression);
    shape.push_back(size);
  }
};

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  std::string function() {
    Sizes shape(below(4));
    for (int64_t& size : shape) size = extent(kMostElements / std::max<int64_t>(1, product(nonZero(shape))));
    values_.push_back(argument(shape));
    for (int64_t ops = 1 + below(7); ops > 0; --ops) addOp(pick());
    Words names{values_.back().name};
    Words types{typeOf(values_.back().shape)};
    for (int64_t more = below(3); more > 0; --more) {
      const Named& value = values_[below(std::ssize(values_))];
      names.push_back(value.name);
      types.push_back(typeOf(value.shape));
    }
    return fmt::format(
        "func.func @main({0}) -> ({1}) {{\n  %three = arith.constant 3 : i32\n  %c0 = arith.constant 0 : "
        "index\n  %c1 = arith.constant 1 : index\n  %c3 = arith.constant 3 : index\n{2}  return {3} : "
        "{1}\n}}\n",
        fmt::join(parameters_, ", "), fmt::join(types, ", "), body_, fmt::join(names, ", "));
  }

 private:
  // The standard's distributions differ between libraries.
  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % static_cast<uint64_t>(limit)); }
  bool oneIn(int64_t odds) { return below(odds) == 0; }

  template <typename T>
  void shuffle(std::vector<T>& items) {
    for (int64_t i = std::ssize(items); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

  static Sizes nonZero(Sizes sizes) {
    std::erase(sizes, 0);
    return sizes;
  }

  int64_t extent(int64_t most) {
    const Sizes usual{1, 2, 3, 4, 5, 7, 8, 12, 16, 20, 32, 33, 64, 72, 130, 256, 1000, 9000};
    return usual[below(std::ranges::upper_bound(usual, std::max<int64_t>(most, 1)) - usual.begin())];
  }

  Named pick() { return oneIn(4) ? values_[below(std::ssize(values_))] : values_.back(); }
  std::string fresh() { return fmt::format("%v{}", names_++); }

  Named argument(const Sizes& shape) {
    Named value{fresh(), shape};
    parameters_.push_back(value.name + ": " + typeOf(shape));
    return value;
  }

  Named shaped(const Sizes& shape) {
    for (const Named& value : values_) {
      if (value.shape == shape && oneIn(2)) return value;
    }
    if (!oneIn(4)) return argument(shape);
    Named splat{fresh(), shape};
    body_ += fmt::format("  {} = arith.constant dense<{}> : {}\n", splat.name, below(5), typeOf(shape));
    return splat;
  }

  void define(const Sizes& shape, const std::string& op) {
    values_.push_back({fresh(), shape});
    body_ += fmt::format("  {} = {}\n", values_.back().name, op);
  }

  void addOp(const Named& x) {
    const bool mayGrow = !x.shape.empty() && product(x.shape) < kMostElements;
    switch (below(mayGrow ? 13 : 11)) {
      case 0:
        define(x.shape, fmt::format("arith.muli {}, {} : {}", x.name, shaped(x.shape).name, typeOf(x.shape)));
        break;
      case 1: reshape(x); break;
      case 2: slice(x); break;
      case 3:
      case 4: controlFlow(x); break;
      case 5: slice(x); break;
      case 11: pad(x); break;
      case 12: concatenate(x); break;
      default: generic(x);
    }
  }

  void reshape(const Named& x) {
    Sizes shape{product(x.shape)};
    for (int64_t cuts = below(3); cuts > 0; --cuts) {
      shape.push_back(std::gcd(shape.front(), extent(256)));
      shape.front() /= shape.back();
    }
    const std::string sizes = fresh();
    const std::string list = fmt::format("tensor<{}xindex>", shape.size());
    body_ += fmt::format("  {} = arith.constant dense<[{}]> : {}\n", sizes, fmt::join(shape, ", "), list);
    define(shape, fmt::format("tensor.reshape {}({}) : ({}, {}) -> {}", x.name, sizes, typeOf(x.shape), list,
                              typeOf(shape)));
  }

  void slice(const Named& x) {
    Sizes offsets;
    Sizes sizes;
    Sizes strides;
    for (const int64_t size : x.shape) {
      offsets.push_back(oneIn(2) ? 0 : below(size / 2 + 1) % size);
      strides.push_back(oneIn(3) ? 1 + below(3) : 1);
      const int64_t most = (size - offsets.back() - 1) / strides.back() + 1;
      sizes.push_back(oneIn(2) ? most : 1 + below(most));
    }
    const std::string where = fmt::format("{}[{}] [{}] [{}]", x.name, fmt::join(offsets, ", "),
                                          fmt::join(sizes, ", "), fmt::join(strides, ", "));
    if (oneIn(2)) {
      define(sizes, fmt::format("tensor.extract_slice {} : {} to {}", where, typeOf(x.shape), typeOf(sizes)));
    } else {
      define(x.shape, fmt::format("tensor.insert_slice {} into {} : {} into {}", shaped(sizes).name, where,
                                  typeOf(sizes), typeOf(x.shape)));
    }
  }

  void pad(const Named& x) {
    Sizes low;
    Sizes high;
    Sizes shape;
    Words coordinates;
    for (const int64_t size : x.shape) {
      low.push_back(oneIn(2) ? 0 : extent(4));
      high.push_back(oneIn(2) ? 0 : extent(4));
      shape.push_back(low.back() + size + high.back());
      coordinates.push_back(fresh() + ": index");
    }
    if (product(shape) > 2 * kMostElements) return;
    define(
        shape,
        fmt::format(
            "tensor.pad {} low[{}] high[{}] {{\n  ^bb0({}):\n    tensor.yield %three : i32\n  }} : {} to {}",
            x.name, fmt::join(low, ", "), fmt::join(high, ", "), fmt::join(coordinates, ", "),
            typeOf(x.shape), typeOf(shape)));
  }

  void concatenate(const Named& x) {
    const int64_t axis = below(std::ssize(x.shape));
    std::vector<Named> pieces{x};
    Sizes shape = x.shape;
    for (int64_t more = 1 + below(6); more > 0 && product(shape) < kMostElements; --more) {
      Sizes piece = x.shape;
      piece[axis] = extent(piece[axis]);
      shape[axis] += piece[axis];
      pieces.push_back(shaped(piece));
    }
    shuffle(pieces);
    Words names;
    Words types;
    for (const Named& piece : pieces) {
      names.push_back(piece.name);
      types.push_back(typeOf(piece.shape));
    }
    define(shape, fmt::format("tensor.concat dim({}) {} : ({}) -> {}", axis, fmt::join(names, ", "),
                              fmt::join(types, ", "), typeOf(shape)));
  }

  /// More random ops, of which two values like `x` are picked.
  std::string region(const Named& x, const Words& arguments) {
    const std::vector<Named> outside = values_;
    for (const std::string& name : arguments) values_.push_back({name, x.shape});
    for (int64_t ops = below(4); ops > 0 && std::ssize(values_) < 14; --ops) addOp(pick());
    std::erase_if(values_, [&](const Named& value) { return value.shape != x.shape; });
    const std::string last = values_.back().name;
    const std::string other = values_[std::max<int64_t>(0, std::ssize(values_) - 1 - below(4))].name;
    values_ = outside;
    return fmt::format("{0}, {1} : {2}, {2}", last, other, typeOf(x.shape));
  }

  /// A for, a while or an if, which passes on two tensors and may swap them.
  void controlFlow(const Named& x) {
    const std::string id = fresh();
    const std::string y = shaped(x.shape).name;
    const std::string type = typeOf(x.shape);
    const auto append = [&](fmt::string_view format, const std::string& passed = "") {
      body_ += fmt::format(fmt::runtime(format), id, x.name, y, type, passed);
    };
    switch (below(3)) {
      case 0:
        append(
            "  {0}:2 = scf.for {0}.i = %c0 to %c3 step %c1 iter_args({0}.x = {1}, {0}.y = {2}) -> ({3}, {3}) "
            "{{\n");
        break;
      case 1:
        append(
            "  {0}.n, {0}:2 = scf.while ({0}.i = %c0, {0}.p = {1}, {0}.q = {2}) : (index, {3}, {3}) -> "
            "(index, {3}, {3}) {{\n");
        append(
            "  {0}.go = arith.cmpi ult, {0}.i, %c3 : index\n  scf.condition({0}.go) {0}.i, {4}\n  }} do {{\n"
            "  ^bb0({0}.j: index, {0}.x: {3}, {0}.y: {3}):\n  {0}.k = arith.addi {0}.j, %c1 : index\n",
            withIndex(region(x, {id + ".q", id + ".p"})));
        append("  scf.yield {0}.k, {4}\n  }}\n", withIndex(region(x, {id + ".y", id + ".x"})));
        return defineBoth(id, x.shape);
      default:
        append(
            "  {0}.v = tensor.extract {4}[] : tensor<i32>\n  {0}.go = arith.trunci {0}.v : i32 to i1\n"
            "  {0}:2 = scf.if {0}.go -> ({3}, {3}) {{\n",
            argument({}).name);
        append("  scf.yield {4}\n  }} else {{\n", region(x, {y, x.name}));
        append("  scf.yield {4}\n  }}\n", region(x, {y, x.name}));
        return defineBoth(id, x.shape);
    }
    append("  scf.yield {4}\n  }}\n", region(x, {id + ".y", id + ".x"}));
    defineBoth(id, x.shape);
  }

  static std::string withIndex(std::string passed) {
    return passed.replace(passed.find(" : "), 3, " : index, ");
  }

  void defineBoth(const std::string& id, const Sizes& shape) {
    values_.push_back({id + "#1", shape});
    values_.push_back({id + "#0", shape});
  }

  Indexing indexing(const Sizes& extents, int64_t oddsOfSums) {
    Sizes order(extents.size());
    std::iota(order.begin(), order.end(), 0);
    if (oneIn(3)) shuffle(order);
    Indexing result;
    for (const int64_t d : order) {
      const int64_t other = below(std::ssize(extents));
      if (oneIn(3) || product(result.shape) * extents[d] > kMostElements) continue;
      if (!oneIn(oddsOfSums)) {
        result.add(fmt::format("d{}", d), extents[d]);
      } else if (oneIn(3)) {
        result.add(fmt::format("d{} floordiv 3", d), (extents[d] - 1) / 3 + 1);
      } else if (extents[other] < 10) {
        result.add(fmt::format("d{} * 2 + d{}", d, other), extents[d] * 2 + extents[other] - 2);
      }
    }
    if (oneIn(6)) result.add("0", 1);
    return result;
  }

  /// Upstream drops an output's first values if the payload does not read them, even those it does not write.
  std::string payload(bool twoResults, size_t loops, bool writesAll) {
    const Words terms{"arith.muli %a, %b : i32", "arith.muli %a, %b : i32", "arith.subi %a, %b : i32"};
    std::string text = "    %t0 = " + terms[below(3)] + "\n    ";
    text +=
        loops > 0 && (twoResults || oneIn(4))
            ? fmt::format("%n = linalg.index {} : index\n    %i = arith.index_cast %n : index to i32\n    ",
                          below(loops))
            : "%i = arith.constant 0 : i32\n    ";
    if (twoResults) {
      const Words predicates{"sgt", "sge", "slt", "ule", "ne"};
      return text + fmt::format(
                        "%p = arith.cmpi {}, %t0, %o : i32\n    %r = arith.select %p, %t0, %o : i32\n"
                        "    %s = arith.select %p, %i, %q : i32\n    linalg.yield %r, %s : i32, i32\n",
                        predicates[below(5)]);
    }
    const Words combiners{"addi %o, %t",  "addi %t, %o", "subi %o, %t", "subi %t, %o",
                          "maxsi %o, %t", "xori %t, %o", "addi %t, %t"};
    return text +
           fmt::format("%t = arith.addi %t0, %i : i32\n    %r = arith.{} : i32\n    linalg.yield %r : i32\n",
                       combiners[below(writesAll ? 7 : 6)]);
  }

  void generic(const Named& x) {
    Sizes extents = x.shape;
    for (int64_t more = below(3); more > 0 && extents.size() < 5; --more)
      extents.push_back(extent(kMostPoints / product(extents)));
    shuffle(extents);
    // Each loop must index some operand directly: x takes its own, and the second input the rest.
    Indexing first;
    std::vector<bool> taken(extents.size());
    for (const int64_t size : x.shape) {
      size_t d = 0;
      while (taken[d] || extents[d] != size) ++d;
      taken[d] = true;
      first.add(fmt::format("d{}", d), size);
    }
    Indexing second = indexing(extents, 6);
    Words loops;
    for (size_t d = 0; d < extents.size(); ++d) {
      loops.push_back(fmt::format("d{}", d));
      if (!taken[d] && std::ranges::count(second.expressions, loops[d]) == 0)
        second.add(loops[d], extents[d]);
    }
    const Indexing output = indexing(extents, 16);
    if (product(second.shape) > kMostPoints || product(output.shape) > 2 * kMostElements) return;
    emitGeneric(x, loops, {first, second, output});
  }

  void emitGeneric(const Named& x, const Words& loops, std::vector<Indexing> operands) {
    const Indexing output = operands.back();
    const bool writesAll =
        std::ranges::none_of(output.expressions, [](const auto& e) { return e.size() > 2; });
    const bool twoResults = oneIn(5);
    if (twoResults) operands.push_back(output);
    Words maps;
    for (const Indexing& operand : operands) {
      maps.push_back(fmt::format("affine_map<({}) -> ({})>", fmt::join(loops, ", "),
                                 fmt::join(operand.expressions, ", ")));
    }
    Words iterators;
    for (const std::string& name : loops) {
      iterators.emplace_back(std::ranges::count(output.expressions, name) > 0 ? "\"parallel\""
                                                                              : "\"reduction\"");
    }
    const Named second = shaped(operands[1].shape);
    Words inits{shaped(output.shape).name};
    if (twoResults) inits.push_back(argument(output.shape).name);
    const Words types(inits.size(), typeOf(output.shape));
    const std::string id = fresh();
    body_ += fmt::format(
        "  {0}:{1} = linalg.generic {{indexing_maps = [{2}], iterator_types = [{3}]}}\n"
        "      ins({4}, {5} : {6}, {7}) outs({8} : {9}) {{\n  ^bb0(%a: i32, %b: i32, %o: i32{10}):\n{11}  }} "
        "-> ({9})\n",
        id, inits.size(), fmt::join(maps, ", "), fmt::join(iterators, ", "), x.name, second.name,
        typeOf(x.shape), typeOf(second.shape), fmt::join(inits, ", "), fmt::join(types, ", "),
        twoResults ? ", %q: i32" : "", payload(twoResults, loops.size(), writesAll));
    for (size_t i = 0; i < inits.size(); ++i) values_.push_back({fmt::format("{}#{}", id, i), output.shape});
  }

  std::mt19937_64 random_;
  std::vector<Named> values_;
  Words parameters_;
  std::string body_;
  int names_ = 0;
};

}  // namespace

std::string randomProgram(uint64_t seed) { return Generator(seed).function(); }

}  // namespace tilegauge::compiler
