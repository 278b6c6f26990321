#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/driver/driver.h"

namespace tilegauge::cli {

/// To standard output. Throws InputError if it cannot be written.
void say(std::string_view text);
/// To standard error.
void complain(std::string_view text);

/// Standard input for "-". A pipe that `isReadTwice` is read now, once.
driver::Input inputOf(const std::string& path, bool isReadTwice = false);

/// For the value of an option such as --json: a file, "-" for standard output, or empty for nothing.
void prepare(const std::string& destination, const std::vector<std::string>& inputs);
void deliver(const std::string& destination, std::string_view text);

}  // namespace tilegauge::cli
