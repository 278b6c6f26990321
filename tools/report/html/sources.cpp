#include "tools/report/html/sources.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <string_view>

#include "isa/base/error.h"
#include "isa/base/file.h"
#include "isa/base/text.h"

namespace tilegauge::report {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMostFileBytes = 64 << 20;
constexpr size_t kMostLineBytes = 240;

const std::set<std::string> kInputExtensions = {".json", ".jsonc", ".mlir", ".mlirbc", ".ptx"};
const std::set<std::string> kSourceExtensions = {".c",   ".cc",  ".cl",   ".cpp", ".cu",
                                                 ".cuh", ".cxx", ".h",    ".hip", ".hpp",
                                                 ".hxx", ".inl", ".mlir", ".ptx", ".py"};

/// Empty for a file that is gone or too large: the page then does without.
std::string bytesOf(const std::string& path) {
  std::error_code ignored;
  try {
    return fs::is_regular_file(path, ignored) ? readFile(path, kMostFileBytes) : "";
  } catch (const Error&) {
    return "";
  }
}

/// Empty for what is no text.
std::string textOf(std::string bytes, const std::string& name) {
  try {
    std::string text = decodeText(std::move(bytes), name);
    return text.find('\0') == std::string::npos ? text : "";
  } catch (const InputError&) {
    return "";
  }
}

}  // namespace

Sources::Sources(const std::vector<std::string>& filesRead) {
  for (const std::string& path : filesRead) addFile(path);
}

void Sources::addFile(const std::string& path) {
  filesRead_.insert(path);
  if (kInputExtensions.contains(extensionOf(path))) folders_.insert(folderOf(path));
}

void Sources::add(const std::string& name, std::string bytes) {
  texts_[name] = split(std::move(bytes), name);
}

Sources::Text Sources::split(std::string bytes, const std::string& name) {
  Text text = {textOf(std::move(bytes), name)};
  const std::string_view all = text.bytes;
  for (size_t at = 0; at < all.size();) {
    text.lineStarts.push_back(at);
    at = std::min(all.find_first_of("\r\n", at), all.size());
    at += all.substr(at).starts_with("\r\n") ? 2 : 1;
  }
  return text;
}

std::string Sources::find(const std::string& file) const {
  if (filesRead_.contains(file)) return file;
  const std::string name = file.substr(file.find_last_of("/\\") + 1);
  if (name.starts_with('.') || name.find('\0') != std::string::npos ||
      !kSourceExtensions.contains(extensionOf(name))) {
    return "";
  }
  // Compilers record the path that the source had for them, so it is looked for by its last part.
  std::error_code ignored;
  std::set<fs::path> found;
  for (const std::string& folder : folders_) {
    const fs::path beside = fs::path(folder) / name;
    if (!fs::is_regular_file(fs::symlink_status(beside, ignored))) continue;
    if (name != file && fs::equivalent(beside, file, ignored)) return beside;
    found.insert(fs::canonical(beside, ignored));
  }
  const bool isAnother = name != file && fs::exists(file, ignored);
  return found.size() == 1 && !isAnother ? *found.begin() : "";
}

std::optional<std::string> Sources::lineOf(const std::string& file, uint32_t line) const {
  if (line == 0) return std::nullopt;
  if (!texts_.contains(file)) texts_[file] = split(bytesOf(find(file)), file);
  const auto& [bytes, starts] = texts_.at(file);
  if (line > starts.size()) return std::nullopt;
  const size_t end = line < starts.size() ? starts[line] : bytes.size();
  std::string_view text = std::string_view(bytes).substr(starts[line - 1], end - starts[line - 1]);
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  if (text.size() <= kMostLineBytes) return std::string(text);
  size_t kept = kMostLineBytes;
  // Not inside a character.
  while (kept > kMostLineBytes - 3 && (text[kept] & 0xc0) == 0x80) --kept;
  return std::string(text.substr(0, kept)) + "…";
}

}  // namespace tilegauge::report
