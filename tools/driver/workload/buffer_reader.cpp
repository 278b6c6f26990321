#include <fmt/format.h>

#include <cmath>

#include "isa/base/error.h"
#include "isa/base/text.h"
#include "tools/driver/workload/fields.h"

namespace tilegauge::driver {
namespace {

ElementType readType(const Json& json) {
  if (const auto type = parseElementType(json.string())) return *type;
  json.fail(
      fmt::format("unknown type {}; the types are {}", quote(json.string()), fmt::join(typeNames(), ", ")));
}

Shape readShape(const Json& json) {
  if (json.array().size() > kMaxRank) {
    throw Unsupported(json.location(),
                      fmt::format("a shape of rank {}, past the limit of {}", json.array().size(), kMaxRank));
  }
  Shape shape;
  for (const Json& size : json.array()) shape.push_back(size.integer(0));
  return shape;
}

Values readFileValues(const Json& json, const std::string& folder) {
  return {Values::Kind::File, json.location(), readPath(json, folder).text};
}

Values readNumbers(const Json& json) {
  if (json.kind() != Json::Kind::Array) return {Values::Kind::Fill, json.location(), "", {readLiteral(json)}};
  Values values{Values::Kind::List, json.location()};
  for (const Json& element : json.array()) {
    if (element.kind() == Json::Kind::Array)
      element.fail("a nested list where a flat one, in C order, is needed");
    values.literals.push_back(readLiteral(element));
  }
  return values;
}

/// A string other than the three that stand for numbers.
bool isWord(const Json& json) {
  return json.kind() == Json::Kind::String && json.string() != "nan" && json.string() != "inf" &&
         json.string() != "-inf";
}

Values readInit(const Json& json) {
  if (!isWord(json)) return readNumbers(json);
  if (json.string() != "random") json.need(R"(a number, a list of numbers or "random")");
  return {Values::Kind::Random, json.location()};
}

std::vector<Literal> readRange(const Json& json) {
  if (json.kind() != Json::Kind::Array || json.array().size() != 2) json.need("[least, greatest]");
  std::vector<Literal> ends{readLiteral(json.array()[0]), readLiteral(json.array()[1])};
  if (!std::isfinite(ends[0].value) || !std::isfinite(ends[1].value) || ends[0].value > ends[1].value)
    json.fail("'range' needs two finite numbers, the least first");
  return ends;
}

std::optional<double> readTolerance(const Json* json) {
  if (json == nullptr) return std::nullopt;
  if (json->number() < 0) json->need("a number of at least 0");
  return json->number();
}

}  // namespace

Declaration readDeclaration(const Json& json, const std::string& folder) {
  Declaration buffer{readBufferName(json.key(), json.keyLocation())};
  if (json.kind() == Json::Kind::String)
    json.need(fmt::format(R"(an object such as {{"file": "{}"}})", json.string()));
  json.allowKeys({"dtype", "shape", "file", "init", "seed", "range", "expect", "rtol", "atol"});
  if (const Json* dtype = json.find("dtype")) buffer.dtype = readType(*dtype);
  if (const Json* shape = json.find("shape")) buffer.shape = readShape(*shape);
  if (const Json* file = json.find("file")) buffer.contents = readFileValues(*file, folder);
  if (const Json* init = json.find("init")) {
    if (buffer.contents)
      init->fail(fmt::format("buffer {} has both 'file' and 'init'; keep one", quote(json.key())));
    buffer.contents = readInit(*init);
  }
  if (const Json* seed = json.find("seed")) {
    if (!buffer.contents || buffer.contents->kind != Values::Kind::Random)
      seed->fail(R"('seed' needs "init": "random")");
    buffer.seed = seed->integer(0);
  }
  if (const Json* range = json.find("range")) {
    if (!buffer.contents || buffer.contents->kind != Values::Kind::Random)
      range->fail(R"('range' needs "init": "random")");
    buffer.contents->literals = readRange(*range);
  }
  if (const Json* expect = json.find("expect")) {
    buffer.expect = isWord(*expect) ? readFileValues(*expect, folder) : readNumbers(*expect);
  }
  buffer.rtol = readTolerance(json.find("rtol"));
  buffer.atol = readTolerance(json.find("atol"));
  return buffer;
}

}  // namespace tilegauge::driver
