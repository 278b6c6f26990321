#pragma once

#include <functional>
#include <string>
#include <vector>

namespace tilegauge::cli {

enum class Exit { Clean = 0, WrongProgram = 1, BadInput = 2, NoVerdict = 3, Fault = 4 };

/// Turns whatever ends the action into a message and an exit code.
Exit attempt(const std::function<Exit()>& action);

/// Does what the words of a command line say, on the standard streams.
Exit execute(const std::vector<std::string>& words);

}  // namespace tilegauge::cli
