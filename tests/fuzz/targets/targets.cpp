#include "tests/fuzz/targets/targets.h"

#include <algorithm>

namespace tilegauge::fuzz {

void checkRefusal(const Error& error, std::string_view text, const std::string& file) {
  constexpr size_t kLongestMessage = 2000;
  const std::string_view message = error.what();
  require(!message.empty(), "a refusal has a message");
  require(message.size() <= kLongestMessage, "a refusal does not repeat the file");
  require(error.where().file == file, "a refusal names the file");
  const size_t lineEnds = std::ranges::count(text, '\n') + std::ranges::count(text, '\r');
  require(error.where().line <= lineEnds + 1, "a refusal's line is in the file");
}

std::string withBomAndCrlf(std::string_view text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : text) {
    if (letter == '\n') saved += '\r';
    saved += letter;
  }
  return saved;
}

}  // namespace tilegauge::fuzz
