#include "compiler-bridge/source.h"

#include "compiler-bridge/design.h"
#include "compiler-bridge/frontend/entries.h"
#include "compiler-bridge/frontend/normalize_design.h"
#include "compiler-bridge/frontend/parsed.h"
#include "compiler-bridge/frontend/passes.h"
#include "compiler-bridge/frontend/read.h"
#include "compiler-bridge/frontend/verify.h"
#include "isa/base/error.h"

namespace tilegauge::compiler {

Source::Source(std::string_view contents, const std::string& file) : parsed_(std::make_unique<Parsed>()) {
  const std::string program = decodeProgram(contents, file);
  registerPasses();
  parsed_->file = file;
  parsed_->context = makeContext();
  const auto load = [&] {
    parsed_->module = readModule(program, file, *parsed_->context);
    parsed_->verdict = verifyAndLint(*parsed_->module);
    if (!parsed_->verdict.hasError()) parsed_->verdict.notChecked = normalizeDesign(*parsed_->module);
  };
  rehearseReading(program, file, load);
  load();
  if (parsed_->verdict.hasError() || !findCallables(*parsed_->module).empty() || isDesign(*this)) return;
  const bool isEmpty = parsed_->module->getBody()->empty();
  throw InputError({file}, std::string(isEmpty ? "the program is empty" : "the program has nothing to call") +
                               "; it needs a func.func with a body, a gpu.func kernel or an aie.device");
}

Source::Source(Source&&) noexcept = default;
Source& Source::operator=(Source&&) noexcept = default;
Source::~Source() = default;

const Verdict& Source::verdict() const { return parsed_->verdict; }

Entry Source::entry(const std::string& name, const Location& call) const {
  return describe(findEntry(*this, name, call));
}

std::vector<std::string> Source::entryNames() const {
  std::vector<std::string> names;
  for (const Callable& callable : findEntries(*parsed_->module)) names.push_back(callable.name);
  return names;
}

}  // namespace tilegauge::compiler
