#include "compiler-bridge/frontend/verify.h"

#include <fmt/format.h>
#include <mlir/Dialect/Tosa/IR/TosaOps.h>
#include <mlir/IR/Verifier.h>

#include <array>

#include "compiler-bridge/frontend/identity_maps.h"
#include "compiler-bridge/frontend/passes.h"

namespace tilegauge::compiler {
namespace {

/// The widest target there is: what is refused under it is wrong everywhere.
constexpr std::string_view kValidateTosa =
    "tosa-attach-target{specification_version=1.1.draft level=none profiles=pro_int,pro_fp "
    "extensions=int16,int4,bf16,fp8e4m3,fp8e5m2,fft,variable,controlflow,doubleround,inexactround,dynamic},"
    "tosa-validate{strict-op-spec-alignment allow-invalid-op-datatype-combinations}";

/// Upstream also refuses what has a clear meaning but is not portable, such as dynamic sizes and f64.
bool isAboutPortability(const Diagnostics::Message& error) {
  constexpr std::array<llvm::StringRef, 4> kPhrases = {"level check", "profile-aligned",
                                                       "illegal: ", "is not conformant"};
  return llvm::any_of(kPhrases,
                      [&](llvm::StringRef phrase) { return llvm::StringRef(error.text).contains(phrase); });
}

bool usesTosa(mlir::ModuleOp module) {
  return module
      ->walk([](mlir::Operation* op) {
        return mlir::isa_and_present<mlir::tosa::TosaDialect>(op->getDialect())
                   ? mlir::WalkResult::interrupt()
                   : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

std::vector<Diagnostics::Message> validateTosa(mlir::ModuleOp module) {
  const Diagnostics diagnostics(module.getContext());
  const mlir::OwningOpRef<mlir::ModuleOp> copy = module.clone();
  mlir::PassManager passes(module.getContext());
  passes.enableVerifier(false);
  addPasses(passes, kValidateTosa);
  if (mlir::succeeded(passes.run(*copy))) return {};
  std::vector<Diagnostics::Message> errors = diagnostics.errors();
  std::erase_if(errors, isAboutPortability);
  return errors;
}

void lintBroadcasts(mlir::linalg::GenericOp op, Verdict& verdict) {
  const auto better = mapsWithoutNeedlessBroadcasts(op);
  for (const auto [operand, map] : llvm::enumerate(op.getIndexingMapsArray())) {
    if (map == better[operand]) continue;
    verdict.findings.push_back(
        {"linalg.needless-broadcast",
         Severity::Warning,
         fmt::format("operand {} has the map {} though it is not broadcast there; {} means the same and does "
                     "not stand in the way of fusion and vectorisation",
                     operand, printed(map), printed(better[operand])),
         {toLocation(op.getLoc())}});
  }
}

/// Gives each finding the notes that the verifier attaches to its error: "operand defined here".
void addNotes(mlir::ModuleOp module, std::vector<Finding>& findings) {
  size_t next = 0;
  const mlir::ScopedDiagnosticHandler handler(module.getContext(), [&](mlir::Diagnostic& error) {
    if (next == findings.size() || findings[next].message != error.str()) return;
    std::vector<Location>& places = findings[next++].locations;
    for (const mlir::Diagnostic& note : error.getNotes()) {
      Location place = toLocation(note.getLocation());
      if (place.file.empty()) place = places.front();
      place.note = note.str();
      places.push_back(std::move(place));
    }
  });
  (void)mlir::verify(module);
}

}  // namespace

std::vector<Diagnostics::Message> findInvalidIr(mlir::ModuleOp module) {
  const Diagnostics diagnostics(module.getContext());
  if (mlir::succeeded(mlir::verify(module))) {
    return usesTosa(module) ? validateTosa(module) : std::vector<Diagnostics::Message>();
  }
  if (diagnostics.errors().empty()) return {diagnostics.firstError(module, "the program does not verify")};
  return diagnostics.errors();
}

Verdict verifyAndLint(mlir::ModuleOp module) {
  Verdict verdict;
  for (const auto& [location, text] : findInvalidIr(module)) {
    verdict.findings.push_back({"invalid-ir",
                                Severity::Error,
                                text,
                                {location.file.empty() ? toLocation(module.getLoc()) : location}});
  }
  if (verdict.hasError()) {
    addNotes(module, verdict.findings);
  } else {
    module->walk([&](mlir::linalg::GenericOp op) { lintBroadcasts(op, verdict); });
  }
  return verdict;
}

}  // namespace tilegauge::compiler
