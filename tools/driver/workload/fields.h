#pragma once

#include <string>
#include <vector>

#include "isa/base/json.h"
#include "tools/driver/workload/workload.h"

// The readers of a workload's parts.
namespace tilegauge::driver {

/// Refuses any other key: one of `notModelled` as Unsupported, and the rest as InputError.
void allowKeys(const Json& object, const std::vector<std::string>& keys,
               const std::vector<std::string>& notModelled = {});

Word readPath(const Json& json, const std::string& folder);
Word readBufferName(const std::string& name, const Location& location);
std::vector<std::string> typeNames();

/// A number, true, false, "nan", "inf" or "-inf".
Literal readLiteral(const Json& json);

Declaration readDeclaration(const Json& json, const std::string& folder);

aie::KernelSettings readKernelSettings(const Json& json);

/// `program` is the workload's, if it has one.
CallRequest readCall(const Json& json, const std::optional<Word>& program, const std::string& folder);

}  // namespace tilegauge::driver
