#include "tools/driver/workload/writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "isa/base/json.h"
#include "tools/driver/rules/levels.h"

namespace tilegauge::driver {
namespace {

using Parts = std::vector<std::string>;

template <typename Value>
std::string member(const std::string& key, const Value& value) {
  return fmt::format("{}: {}", toJsonString(key), value);
}

std::string object(const Parts& members) { return fmt::format("{{{}}}", fmt::join(members, ", ")); }

template <typename Range, typename Function>
Parts each(const Range& range, Function write) {
  Parts parts;
  for (const auto& item : range) parts.push_back(write(item));
  return parts;
}

template <typename Range>
std::string array(const Range& elements) {
  return fmt::format("[{}]", fmt::join(elements, ", "));
}

std::string extent(const Extent& sizes) {
  return array(std::span(sizes).first(sizes[2] != 1 ? 3 : sizes[1] != 1 ? 2 : 1));
}

/// What was read keeps its spelling for messages, where "nan" has no quotes.
std::string spelling(const Literal& literal) {
  const std::string& text = literal.spelling.text;
  return std::isfinite(literal.value) || text.starts_with('"') ? text : toJsonString(text);
}

std::string literals(const Values& given) { return array(each(given.literals, spelling)); }

std::string values(const Values& given) {
  switch (given.kind) {
    case Values::Kind::File: return toJsonString(given.path);
    case Values::Kind::Random: return toJsonString("random");
    case Values::Kind::Fill: return spelling(given.literals[0]);
    default: return literals(given);
  }
}

std::string declaration(const Declaration& buffer) {
  Parts members;
  if (buffer.dtype) members.push_back(member("dtype", toJsonString(std::string(nameOf(*buffer.dtype)))));
  if (buffer.shape) members.push_back(member("shape", array(*buffer.shape)));
  if (buffer.contents)
    members.push_back(
        member(buffer.contents->kind == Values::Kind::File ? "file" : "init", values(*buffer.contents)));
  if (buffer.seed) members.push_back(member("seed", *buffer.seed));
  if (buffer.contents && buffer.contents->kind == Values::Kind::Random && !buffer.contents->literals.empty())
    members.push_back(member("range", literals(*buffer.contents)));
  if (buffer.expect) members.push_back(member("expect", values(*buffer.expect)));
  if (buffer.rtol) members.push_back(member("rtol", *buffer.rtol));
  if (buffer.atol) members.push_back(member("atol", *buffer.atol));
  return member(buffer.name.text, object(members));
}

std::string tensorMap(const Argument::TensorMap& map) {
  Parts members = {member("buffer", toJsonString(map.buffer)), member("box", array(map.box))};
  if (map.swizzle != 0) members.push_back(member("swizzle", map.swizzle));
  if (!map.elementStrides.empty()) members.push_back(member("element_strides", array(map.elementStrides)));
  if (map.fillsWithNan) members.push_back(member("fill", toJsonString("nan")));
  return object(members);
}

std::string argument(const Argument& given) {
  if (const auto* map = std::get_if<Argument::TensorMap>(&given.value))
    return object({member("tensor_map", tensorMap(*map))});
  if (const auto* pointer = std::get_if<Argument::Pointer>(&given.value)) {
    if (pointer->offset == 0) return toJsonString(pointer->buffer);
    return object({member("buffer", toJsonString(pointer->buffer)), member("offset", pointer->offset)});
  }
  if (const auto* integer = std::get_if<Argument::Integer>(&given.value))
    return std::to_string(integer->value);
  if (const auto* scalar = std::get_if<Argument::Scalar>(&given.value)) {
    return object(
        {member(std::string(nameOf(scalar->type)), literalOf(scalar->type, scalar->bits).spelling.text)});
  }
  if (const auto* structure = std::get_if<Argument::Struct>(&given.value)) {
    return object({member("struct", array(each(structure->fields, argument)))});
  }
  return "null";
}

std::string call(const CallRequest& request, bool namesProgram) {
  const Launch& launch = request.call.launch;
  Parts members;
  if (namesProgram) members.push_back(member("program", toJsonString(request.program.text)));
  if (!request.call.entry.empty()) members.push_back(member("entry", toJsonString(request.call.entry)));
  if (launch.grid) members.push_back(member("grid", extent(*launch.grid)));
  if (launch.range) members.push_back(member("range", extent(*launch.range)));
  if (launch.block) members.push_back(member("block", extent(*launch.block)));
  if (launch.cluster) members.push_back(member("cluster", extent(*launch.cluster)));
  if (launch.sharedBytes != 0) members.push_back(member("shared_bytes", launch.sharedBytes));
  if (launch.registers) members.push_back(member("registers", *launch.registers));
  const Parts symbols = each(
      launch.symbols, [](const auto& symbol) { return member(symbol.first, toJsonString(symbol.second)); });
  if (!symbols.empty()) members.push_back(member("symbols", object(symbols)));
  members.push_back(member("args", array(each(request.call.arguments, argument))));
  const Parts results = each(request.results, [](const Word& name) { return toJsonString(name.text); });
  if (!results.empty()) members.push_back(member("results", array(results)));
  return object(members);
}

Parts choicesMade(const compiler::Choices& choices) {
  Parts members;
  if (!choices.pipeline.empty()) members.push_back(member("pipeline", toJsonString(choices.pipeline)));
  if (!choices.tileSizes.empty()) members.push_back(member("tile_sizes", array(choices.tileSizes)));
  if (choices.stages != 0) members.push_back(member("stages", choices.stages));
  if (choices.swizzle != 0) members.push_back(member("swizzle", choices.swizzle));
  return members;
}

std::string kernel(const std::pair<const std::string, aie::KernelSettings>& entry) {
  const aie::KernelSettings& settings = entry.second;
  Parts members;
  if (settings.cycles) members.push_back(member("cycles", *settings.cycles));
  if (!settings.like.empty()) members.push_back(member("like", toJsonString(settings.like)));
  if (settings.mmul) members.push_back(member("mmul", array(*settings.mmul)));
  if (settings.bColumnMajor) members.push_back(member("b_col_maj", true));
  if (settings.cColumnMajor) members.push_back(member("c_col_maj", true));
  if (settings.bfp16) members.push_back(member("bfp16", true));
  if (settings.bitWidth) members.push_back(member("bit_width", *settings.bitWidth));
  return member(entry.first, object(members));
}

std::string block(char open, const Parts& lines, char close) {
  return lines.empty() ? std::string{open, close}
                       : fmt::format("{}\n    {}\n  {}", open, fmt::join(lines, ",\n    "), close);
}

}  // namespace

std::string toJson(const Workload& workload, const std::string& generator) {
  const bool hasOneProgram =
      !workload.calls.empty() && std::ranges::all_of(workload.calls, [&](const CallRequest& request) {
        return request.program.text == workload.calls[0].program.text;
      });
  Parts members = {member("version", 1)};
  if (!generator.empty()) members.push_back(member("generator", toJsonString(generator)));
  if (workload.machine) members.push_back(member("machine", toJsonString(workload.machine->text)));
  if (hasOneProgram) members.push_back(member("program", toJsonString(workload.calls[0].program.text)));
  if (const Parts choices = choicesMade(workload.choices); !choices.empty())
    members.push_back(member("compile", object(choices)));
  const Parts libraries = each(workload.libraries, [](const Word& path) { return toJsonString(path.text); });
  if (!libraries.empty()) members.push_back(member("link", array(libraries)));
  if (!workload.kernels.empty())
    members.push_back(member("kernels", block('{', each(workload.kernels, kernel), '}')));
  const Parts rules = each(workload.rules, [](const auto& rule) {
    return member(rule.first, toJsonString(std::string(nameOf(rule.second))));
  });
  if (!rules.empty()) members.push_back(member("rules", object(rules)));
  members.push_back(member("buffers", block('{', each(workload.buffers, declaration), '}')));
  const Parts calls =
      each(workload.calls, [&](const CallRequest& request) { return call(request, !hasOneProgram); });
  members.push_back(member("calls", block('[', calls, ']')));
  return fmt::format("{{\n  {}\n}}\n", fmt::join(members, ",\n  "));
}

Literal literalOf(ElementType type, uint64_t bits) {
  const Number value = valueOf(type, bits);
  const std::string digits = formatElement(type, bits);
  if (!std::isfinite(value)) return {value, {toJsonString(digits)}};
  if (digits == "-0") return {value, {"-0.0"}};
  // JSON is read as doubles, and the shortest spelling of a float can round differently by way of one.
  const bool survives =
      !isFloat(type) || bitsOf(type, std::strtod(digits.c_str(), nullptr)) == bitsOf(type, value);
  return {value, {survives ? digits : fmt::to_string(static_cast<double>(value))}};
}

}  // namespace tilegauge::driver
