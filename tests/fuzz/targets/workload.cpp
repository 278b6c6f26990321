#include "tools/driver/workload/workload.h"

#include <algorithm>
#include <optional>

#include "tests/fuzz/targets/targets.h"
#include "tools/driver/data/contents.h"
#include "tools/driver/workload/writer.h"

namespace tilegauge::fuzz {
namespace {

using driver::Values;
using driver::Workload;

constexpr const char* kFile = "w.json";

std::optional<Workload> read(std::string_view text) {
  try {
    return driver::readWorkload(std::string(text), kFile, "");
  } catch (const Error& error) {
    checkRefusal(error, text, kFile);
    return std::nullopt;
  }
}

/// Only what the workload itself holds: no file that it names is opened.
void checkBuffer(const driver::Declaration& declaration, std::string_view text) {
  require(driver::isBufferName(declaration.name.text), "a buffer's name can name a file");
  require(!declaration.shape || declaration.shape->size() <= driver::kMaxRank,
          "the rank is within its limit");
  const auto isFile = [](const std::optional<Values>& values) {
    return values && values->kind == Values::Kind::File;
  };
  constexpr uint64_t kMostElements = 1 << 12;
  const bool isLarge = TensorType{.shape = declaration.shape.value_or(Shape())}.elements() > kMostElements;
  if (isFile(declaration.contents) || isFile(declaration.expect) || isLarge) return;
  try {
    Verdict verdict;
    const Buffer buffer = driver::makeBuffer(declaration, std::nullopt, verdict);
    require(declaration.shape.value_or(buffer.type.shape) == buffer.type.shape, "a buffer has its shape");
    require(toTensor(buffer).data.size() == buffer.type.bytes(), "the values fill the type");
    if (declaration.expect) {
      require(driver::makeExpected(declaration, buffer.type, verdict).type == buffer.type,
              "expected values have the buffer's type");
    }
  } catch (const Error& error) {
    checkRefusal(error, text, kFile);
  }
}

}  // namespace

bool readsWorkload(std::string_view bytes) {
  const std::optional<Workload> workload = read(bytes);
  if (!workload) return false;
  require(!workload->calls.empty(), "a workload has a call");
  for (const driver::FusedCalls& fused : workload->fusions)
    require(fused.first + fused.count <= workload->calls.size(), "fused calls exist");
  for (const driver::Declaration& declaration : workload->buffers) checkBuffer(declaration, bytes);

  const std::string written = driver::toJson(*workload);
  const std::optional<Workload> again = read(written);
  require(again && driver::toJson(*again) == written, "what is written reads back");
  if (bytes.starts_with('{')) {
    const std::optional<Workload> saved = read(withBomAndCrlf(bytes));
    require(saved && driver::toJson(*saved) == written, "a mark and CRLF change nothing");
  }
  return true;
}

}  // namespace tilegauge::fuzz
