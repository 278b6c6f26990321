#pragma once

#include <string>
#include <vector>

namespace tilegauge::cli {

enum class Exit { Clean = 0, WrongProgram = 1, BadInput = 2, NoVerdict = 3, Fault = 4 };

/// Does what the words of a command line say, on the standard streams.
Exit execute(const std::vector<std::string>& words);

}  // namespace tilegauge::cli
