#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/base/location.h"

namespace tilegauge {

/// A JSON value that knows its place in its file. Each accessor throws InputError there if the value is of
/// another kind.
class Json {
 public:
  enum class Kind { Null, Boolean, Number, String, Array, Object };

  static constexpr uint64_t kMaxFileBytes = uint64_t{16} << 20;
  static constexpr size_t kMaxDepth = 64;
  static constexpr size_t kMaxValues = 1'000'000;

  /// Allows comments, a byte-order mark and UTF-16. Throws InputError for bad syntax or a duplicate key, and
  /// Unsupported past a limit.
  static Json parse(std::string bytes, const std::string& file);

  Kind kind() const { return kind_; }
  const Location& location() const { return location_; }
  /// For a member of an object.
  const std::string& key() const { return key_; }
  Location keyLocation() const { return {location_.file, keyLine_, keyColumn_}; }

  const std::string& string() const;
  double number() const;
  /// A whole number in the range, however it is spelt: 1024, 1024.0 or 1.024e3.
  int64_t integer(int64_t least, int64_t most = std::numeric_limits<int64_t>::max()) const;
  /// The exact value of a number that is whole and has at most 64 bits.
  std::optional<__int128> whole() const { return whole_; }
  const std::vector<Json>& array() const;
  /// In the order of the file.
  const std::vector<Json>& members() const;

  /// Null if the object has no such key.
  const Json* find(std::string_view key) const;
  const Json& at(std::string_view key) const;
  /// Refuses any other key.
  void allowKeys(const std::vector<std::string>& keys) const;

  /// For a message: `3.5`, `the string 'x'`, `an array`.
  std::string describe() const;
  [[noreturn]] void fail(const std::string& message) const;
  /// Fails with "'key' is <this value> where <needed> is needed".
  [[noreturn]] void need(std::string_view needed) const;

 private:
  class Builder;

  Kind kind_ = Kind::Null;
  Location location_;
  std::string key_;
  uint32_t keyLine_ = 0;
  uint32_t keyColumn_ = 0;
  /// What messages call it: "'grid'", "an element of 'grid'".
  std::string role_;
  /// A string's value, or another scalar's spelling.
  std::string text_;
  double number_ = 0;
  std::optional<__int128> whole_;
  std::vector<Json> children_;
};

/// In double quotes, with escapes. Bytes that are not UTF-8 become U+FFFD.
std::string toJsonString(const std::string& text);

/// Checks the optional `version` of a workload or a machine file. A later one is Unsupported.
void checkFormatVersion(const Json& document);

}  // namespace tilegauge
