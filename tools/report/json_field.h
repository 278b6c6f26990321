#pragma once

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <type_traits>
#include <vector>

#include "isa/base/error.h"
#include "isa/base/text.h"

namespace tilegauge::report {

/// A value of a saved report. A batch's can be larger than `Json` allows, so a field knows its path of keys
/// and not its line. One that is absent or null reads as zero or empty; one of another kind throws
/// InputError.
class Field {
 public:
  Field(const nlohmann::json& root, const std::string& file) : value_(&root), file_(&file) {}

  explicit operator bool() const { return value_ != nullptr && !value_->is_null(); }
  bool has(const char* key) const { return *this && value_->contains(key); }

  Field operator[](const char* key) const {
    if (*this && !value_->is_object()) need("an object");
    return child(has(key) ? &value_->at(key) : nullptr, path_.empty() ? key : path_ + '.' + key);
  }

  std::string text() const {
    if (*this && !value_->is_string()) need("a string");
    return *this ? value_->get<std::string>() : "";
  }

  bool flag() const {
    if (*this && !value_->is_boolean()) need("true or false");
    return *this && value_->get<bool>();
  }

  double number() const {
    if (*this && !value_->is_number()) need("a number");
    return *this ? value_->get<double>() : 0;
  }

  /// However it is spelt, for a script may have written 1200.0.
  template <typename Count = uint64_t>
  Count count() const {
    if (!*this) return 0;
    const bool isExact = value_->is_number_unsigned();
    const double value = value_->is_number() ? number() : -1;
    if (!isExact && (value < 0 || value > 0x1p63 || value != std::trunc(value))) need("a count");
    const uint64_t whole = isExact ? value_->get<uint64_t>() : static_cast<uint64_t>(value);
    if (whole > std::numeric_limits<Count>::max()) need("a smaller count");
    return static_cast<Count>(whole);
  }

  template <typename Read>
  auto list(Read read) const {
    std::vector<std::invoke_result_t<Read, const Field&>> rows;
    if (!*this) return rows;
    if (!value_->is_array()) need("an array");
    for (const nlohmann::json& element : *value_)
      rows.push_back(std::invoke(read, child(&element, fmt::format("{}[{}]", path_, rows.size()))));
    return rows;
  }

  std::map<std::string, uint64_t> counts() const {
    std::map<std::string, uint64_t> counts;
    if (!*this) return counts;
    if (!value_->is_object()) need("an object");
    for (const auto& [key, value] : value_->items()) counts[key] = child(&value, path_ + '.' + key).count();
    return counts;
  }

  [[noreturn]] void need(std::string_view needed) const {
    const std::string found = !*this                   ? "missing"
                              : value_->is_string()    ? "the string " + quote(value_->get<std::string>())
                              : value_->is_primitive() ? value_->dump()
                                                       : std::string("an ") + value_->type_name();
    throw InputError({*file_}, fmt::format("{} is {} where {} is needed",
                                           path_.empty() ? "the file" : quote(path_), found, needed));
  }

 private:
  Field child(const nlohmann::json* value, std::string path) const {
    Field field = *this;
    field.value_ = value;
    field.path_ = std::move(path);
    return field;
  }

  const nlohmann::json* value_;
  const std::string* file_;
  std::string path_;
};

}  // namespace tilegauge::report
