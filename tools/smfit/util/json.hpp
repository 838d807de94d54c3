// Reads and writes JSON. A consumer's build has no library for it.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "util/text.hpp"

namespace smfit::util {

class json {
 public:
  enum class type : unsigned char { null, boolean, number, string, array, object };

  struct field;

  json() = default;
  json(std::nullptr_t) {}
  json(const char* text) : json(std::string(text)) {}
  json(std::string_view text) : json(std::string(text)) {}
  json(std::string text) : type_(type::string), text_(std::move(text)) {}
  template <class Truth, std::enable_if_t<std::is_same_v<Truth, bool>, bool> = true>
  json(Truth truth) : type_(type::boolean), text_(truth ? "true" : "false") {}
  template <class Whole,
            std::enable_if_t<std::is_integral_v<Whole> && !std::is_same_v<Whole, bool>, int> = 0>
  json(Whole number) : type_(type::number), text_(std::to_string(number)) {}
  template <class Value>
  json(const std::optional<Value>& value) : json(value ? json(*value) : json()) {}
  template <class Item>
  json(const std::vector<Item>& items) : type_(type::array), items_(items.begin(), items.end()) {}

  static json decimal(double number, int digits);
  static json text_or_null(std::string text) {
    return text.empty() ? json() : json(std::move(text));
  }
  // An example is json::object({{"version", 1}, {"files", json::list(files, file_json)}}).
  static json object(std::initializer_list<field> fields);
  // Returns a list of what `convert` makes of each item.
  template <class Items, class Convert>
  static json list(const Items& items, const Convert& convert) {
    json result;
    result.type_ = type::array;
    for (const auto& item : items) {
      result.items_.emplace_back(convert(item));
    }
    return result;
  }
  // These two return what to_string() makes of each item, and null for an item that is absent.
  template <class Item>
  static json spelled(const std::vector<Item>& items) {
    return list(items, [](const Item& item) { return to_string(item); });
  }
  template <class Item>
  static json spelled(const std::optional<Item>& item) {
    return item ? json(to_string(*item)) : json();
  }
  // Adds a field to an object.
  json& add(std::string_view name, json value);

  // Returns a whole document, with its line end. A list of objects, and whatever holds one, has a
  // line for each member. All else stands on one line. A byte that is not UTF-8 becomes U+FFFD.
  std::string document() const;

  // Throws `error` with the line, as do the accessors with the field's name if its type is wrong.
  // A value takes about 100 bytes of memory, so `most_values` is what bounds that.
  static json parse(std::string_view text, std::size_t most_values = 20000000);

  bool is_null() const { return type_ == type::null; }
  bool boolean() const { return as(type::boolean).text_ == "true"; }
  // The number is given as it is written.
  const std::string& number() const { return as(type::number).text_; }
  const std::string& string() const { return as(type::string).text_; }
  const std::vector<json>& array() const { return as(type::array).items_; }
  // Each field has its key as name().
  const std::vector<json>& fields() const { return as(type::object).items_; }
  const std::string& name() const { return name_; }

  // The result is null if there is no such field.
  const json* find(std::string_view name) const;
  const json& operator[](std::string_view name) const;
  // Returns the items of a list that may be absent.
  const std::vector<json>& optional_list(std::string_view name) const;

 private:
  friend class json_parser;
  const json& as(type expected) const;
  bool takes_lines() const;
  void write(std::string& out, const std::string& indent) const;

  type type_ = type::null;
  std::string name_;
  std::string text_;
  std::vector<json> items_;
};

struct json::field {
  std::string_view name;
  // The value is mutable so that it can be moved out of an initializer list.
  mutable json value;
};

}  // namespace smfit::util
