#include "isa/base/json.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/base/error.h"
#include "isa/base/text.h"

namespace tilegauge {

const std::string& Json::string() const {
  if (kind_ != Kind::String) need("a string");
  return text_;
}

double Json::number() const {
  if (kind_ != Kind::Number) need("a number");
  return number_;
}

int64_t Json::integer(int64_t least, int64_t most) const {
  if (whole_ && *whole_ >= least && *whole_ <= most) return static_cast<int64_t>(*whole_);
  const bool isHuge = kind_ == Kind::Number && number_ >= 0x1p63;
  if (most == std::numeric_limits<int64_t>::max() && !isHuge)
    need(fmt::format("an integer of at least {}", least));
  need(fmt::format("an integer from {} to {}", least, most));
}

const std::vector<Json>& Json::array() const {
  if (kind_ != Kind::Array) need("an array");
  return children_;
}

const std::vector<Json>& Json::members() const {
  if (kind_ != Kind::Object) need("an object");
  return children_;
}

const Json* Json::find(std::string_view key) const {
  const auto member = std::ranges::find(members(), key, &Json::key_);
  return member == children_.end() ? nullptr : &*member;
}

const Json& Json::at(std::string_view key) const {
  const Json* member = find(key);
  if (member == nullptr) fail(fmt::format("{} has no '{}', which is needed", role_, key));
  return *member;
}

void Json::allowKeys(const std::vector<std::string>& keys) const {
  for (const Json& member : members()) {
    if (std::ranges::find(keys, member.key_) != keys.end()) continue;
    throw InputError(member.keyLocation(), fmt::format("unknown key {}; {}", quote(member.key_),
                                                       cureFor(member.key_, keys, "keys here")));
  }
}

std::string Json::describe() const {
  switch (kind_) {
    case Kind::String: return "the string " + quote(text_);
    case Kind::Array:
      return children_.empty() ? "an empty array" : "an array of " + counted(children_.size(), "value");
    case Kind::Object: return children_.empty() ? "an empty object" : "an object";
    default: return text_;
  }
}

void Json::fail(const std::string& message) const { throw InputError(location_, message); }

void Json::need(std::string_view needed) const {
  fail(fmt::format("{} is {} where {} is needed", role_, describe(), needed));
}

void checkFormatVersion(const Json& document) {
  const Json* version = document.find("version");
  if (version == nullptr || version->integer(1) == 1) return;
  throw Unsupported(version->location(),
                    fmt::format("the file has version {} and this tilegauge reads version 1; "
                                "use a later tilegauge",
                                version->describe()));
}

}  // namespace tilegauge
