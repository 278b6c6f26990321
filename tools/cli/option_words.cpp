#include "tools/cli/option_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "isa/base/error.h"
#include "isa/base/text.h"

namespace tilegauge::cli {
namespace {

template <typename Known>
std::vector<std::string> namesOf(const std::vector<Known>& all) {
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const Known& known : all) names.push_back(known.name);
  return names;
}

/// It knows the words of other tools too.
std::string cureOf(const std::string& word, const std::vector<std::string>& known, std::string_view plural) {
  static const std::map<std::string, std::string> synonyms = {
      {"verify", "equiv"}, {"test", "run"},           {"simulate", "run"},       {"describe", "machines"},
      {"compare", "diff"}, {"--target", "--machine"}, {"--device", "--machine"}, {"--arch", "--machine"}};
  if (synonyms.contains(word) && std::ranges::count(known, synonyms.at(word)) != 0)
    return fmt::format("did you mean '{}'?", synonyms.at(word));
  if (word == "--input") return R"(name data files in a workload's "buffers")";
  if (word == "--against") return "`tilegauge equiv A B` holds one program against another";
  return cureFor(word, known, plural);
}

[[noreturn]] void refuseOption(const std::vector<KnownCommand>& commands, const KnownCommand& command,
                               const std::string& name) {
  std::vector<std::string> owners;
  for (const KnownCommand& other : commands) {
    if (std::ranges::count(other.options, name, &KnownOption::name) != 0) owners.push_back(other.name);
  }
  throw InputError({},
                   fmt::format("`{}` has no option {}; {}", command.name, quote(name),
                               owners.empty() ? cureOf(name, namesOf(command.options), "options")
                                              : fmt::format("it is for `{}`", fmt::join(owners, "`, `"))));
}

}  // namespace

std::vector<std::string> readOptionWords(const std::vector<KnownCommand>& commands,
                                         const std::vector<std::string>& words) {
  if (words.empty())
    throw InputError(
        {}, fmt::format("no command; the commands are {}; try --help", fmt::join(namesOf(commands), ", ")));
  const std::string& first = words.front();
  if (first == "-h" || first == "--help" || first == "--version") return {};
  const auto command = std::ranges::find(commands, first, &KnownCommand::name);
  if (command == commands.end()) {
    throw InputError({}, fmt::format("{} where a command is needed; {}", quote(first),
                                     cureOf(first, namesOf(commands), "commands")));
  }
  std::vector<std::string> given;
  for (size_t i = 1; i < words.size() && words[i] != "--"; ++i) {
    if (!words[i].starts_with('-') || words[i] == "-") continue;
    // The value of a short option may follow its letter: -j8.
    const bool isShort = words[i].size() > 2 && words[i][1] != '-' &&
                         std::isdigit(static_cast<unsigned char>(words[i][2])) != 0;
    const size_t end = isShort ? 2 : words[i].find('=');
    const std::string name = words[i].substr(0, end);
    const auto option = std::ranges::find_if(command->options, [&](const KnownOption& known) {
      return known.name == name || known.letter == name;
    });
    if (option == command->options.end()) refuseOption(commands, *command, name);
    std::string& word = given.emplace_back(option->name);
    if (option->value.empty()) continue;
    const bool isJoined = end != std::string::npos;
    const std::string value = isJoined             ? words[i].substr(isShort ? end : end + 1)
                              : ++i < words.size() ? words[i]
                                                   : "";
    if (value.empty() || (!isJoined && value.starts_with("--")))
      throw InputError({}, fmt::format("{} needs a value: {}", name, option->value));
    word += '=' + value;
  }
  return given;
}

}  // namespace tilegauge::cli
