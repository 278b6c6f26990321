#include "tools/driver/plan/signature.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/error.h"
#include "isa/base/text.h"

namespace tilegauge::driver {
namespace {

using Kind = compiler::Parameter::Kind;

bool fitsShape(const Shape& shape, const Shape& pattern) {
  return std::ranges::equal(
      shape, pattern, [](int64_t size, int64_t wanted) { return wanted == kDynamicSize || size == wanted; });
}

/// A runtime sequence only hands addresses to DMAs. Many declare narrow data as 32-bit words, or less than
/// they move.
bool fitsAsBytes(const TensorType& buffer, int64_t offset, const compiler::Parameter& parameter) {
  const TensorType& wanted = parameter.type;
  const bool isPacked =
      holdSameBits(wanted.element, ElementType::I32) && bytesOf(buffer.element) < sizeof(int32_t);
  if (parameter.unranked) return true;
  return (isPacked || holdSameBits(buffer.element, wanted.element)) &&
         (offset != 0 || wanted.shape.size() == 1) &&
         wanted.bytes() <= buffer.bytes() - offset * bytesOf(buffer.element);
}

Argument fitScalar(const Argument& argument, ElementType type, const std::string& parameter,
                   const Location& where) {
  if (const auto* integer = std::get_if<Argument::Integer>(&argument.value)) {
    const bool fitsUnsigned =
        isSignedInteger(type) && integer->value >= 0 && (integer->value >> (8 * bytesOf(type) - 1)) <= 1;
    const Literal literal{static_cast<Number>(integer->value), {std::to_string(integer->value), where}};
    return {
        Argument::Scalar{type, fitsUnsigned ? static_cast<uint64_t>(integer->value) : literal.bitsIn(type)}};
  }
  const auto* scalar = std::get_if<Argument::Scalar>(&argument.value);
  if (scalar != nullptr && holdSameBits(scalar->type, type)) return {Argument::Scalar{type, scalar->bits}};
  throw InputError(where, fmt::format(R"({} where {} needs a scalar such as {{"{}": 1}})",
                                      scalar != nullptr ? fmt::format("a scalar of {}", nameOf(scalar->type))
                                                        : "no number",
                                      parameter, nameOf(type)));
}

}  // namespace

void checkArity(const CallRequest& request, const compiler::Entry& entry) {
  const Location& where = request.call.location;
  const std::string name = quote(entry.name);
  if (request.call.arguments.size() != entry.parameters.size()) {
    throw InputError(where, fmt::format("{} for {} of {}", counted(request.call.arguments.size(), "argument"),
                                        counted(entry.parameters.size(), "parameter"), name));
  }
  if (request.results.size() != entry.results.size()) {
    throw InputError(where,
                     fmt::format("{} in 'results' for {} of {}", counted(request.results.size(), "name"),
                                 counted(entry.results.size(), "result"), name));
  }
  if (request.launchKey && entry.kind != compiler::Entry::Kind::Kernel) {
    throw InputError(
        request.launchKey->location,
        fmt::format("{} is for kernels, and {} is a {}; remove it", quote(request.launchKey->text), name,
                    entry.kind == compiler::Entry::Kind::Function ? "function" : "runtime sequence"));
  }
}

Argument fitArgument(const Argument& argument, const compiler::Entry& entry, size_t index,
                     const Buffers& buffers, const Location& where) {
  const compiler::Parameter& parameter = entry.parameters[index];
  const TensorType& wanted = parameter.type;
  const std::string role = fmt::format("parameter {} of {}", index + 1, quote(entry.name));
  if (parameter.kind == Kind::Scalar) return fitScalar(argument, wanted.element, role, where);

  const auto* pointer = std::get_if<Argument::Pointer>(&argument.value);
  if (pointer == nullptr)
    throw InputError(where, fmt::format("{} is {}, and needs the name of a buffer", role, toString(wanted)));
  const TensorType& type = buffers.at(pointer->buffer).type;
  if (entry.kind == compiler::Entry::Kind::Sequence && fitsAsBytes(type, pointer->offset, parameter))
    return argument;
  if (pointer->offset != 0 && entry.kind != compiler::Entry::Kind::Sequence)
    throw Unsupported(where,
                      "an 'offset' is supported for PTX kernels and AIE designs only, and not for " + role);
  const auto misfit = [&](std::string_view found, std::string_view needed, std::string_view cure) {
    return InputError(where, fmt::format("buffer {} is {} where {} is needed for {}{}",
                                         quote(pointer->buffer), found, needed, role, cure));
  };
  if (!holdSameBits(type.element, wanted.element))
    throw misfit(nameOf(type.element), nameOf(wanted.element), "");
  if (pointer->offset != 0) {
    throw misfit(fmt::format("{} from offset {}", counted(type.elements() - pointer->offset, "element"),
                             pointer->offset),
                 toString(wanted.shape), "");
  }
  if (!parameter.unranked && !fitsShape(typeSeenBy(parameter, type).shape, wanted.shape)) {
    const bool isTransposed = fitsShape({type.shape.rbegin(), type.shape.rend()}, wanted.shape);
    throw misfit(toString(type.shape), toString(wanted.shape), isTransposed ? "; is it transposed?" : "");
  }
  return argument;
}

bool holdSameBits(ElementType a, ElementType b) {
  const auto isInteger = [](ElementType type) { return !isFloat(type) && type != ElementType::I1; };
  return a == b || (isInteger(a) && isInteger(b) && bytesOf(a) == bytesOf(b));
}

TensorType typeSeenBy(const compiler::Parameter& parameter, const TensorType& buffer) {
  const bool isFlat = parameter.kind == Kind::Memref && parameter.type.shape.size() == 1;
  const auto count = static_cast<int64_t>(std::min<uint64_t>(buffer.elements(), INT64_MAX));
  return {parameter.type.element, isFlat ? Shape{count} : buffer.shape};
}

ParameterView::ParameterView(const Step& step, Buffers& buffers) : buffers_(buffers) {
  for (size_t i = 0; i < step.call.arguments.size(); ++i) {
    const auto* pointer = std::get_if<Argument::Pointer>(&step.call.arguments[i].value);
    if (pointer == nullptr || step.isSequence()) continue;
    TensorType& type = buffers.at(pointer->buffer).type;
    declared_.emplace(pointer->buffer, type);
    type = typeSeenBy(step.entry->parameters[i], declared_.at(pointer->buffer));
  }
}

ParameterView::~ParameterView() {
  for (auto& [name, type] : declared_) buffers_[name].type = std::move(type);
}

}  // namespace tilegauge::driver
