#include "sim/call_sequence.h"

#include <new>
#include <utility>

#include "isa/base/error.h"
#include "sim/stopped.h"

namespace tilegauge::sim {
namespace {

void withinMemory(const Location& where, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::bad_alloc&) {
    throw Unsupported(where,
                      "this host has too little memory for the buffers, the tiles and their checks; "
                      "`estimate` needs far less");
  }
}

}  // namespace

Outcome& CallSequence::refuse() {
  return refusal_ ? *refusal_ : refusal_.emplace(Outcome{.finished = false});
}

void CallSequence::run(size_t later, const Location& where, const Body& body) {
  calls_ = ++added_ + later;
  if (refusal_ || failure_ || !outcome_.finished) return;
  lastPlace_ = where;
  try {
    withinMemory(where, [&] { body(Progress(options_, added_ - 1, calls_), outcome_); });
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
}

Outcome CallSequence::finish(const std::function<std::map<std::string, FinalBuffer>()>& takeBuffers) && {
  if (refusal_) return std::move(*refusal_);
  if (failure_) std::rethrow_exception(failure_);
  if (!outcome_.finished) noteStopped(outcome_, calls_);
  if (options_.values) withinMemory(lastPlace_, [&] { outcome_.buffers = takeBuffers(); });
  return std::move(outcome_);
}

}  // namespace tilegauge::sim
