#include <cmath>
#include <cstdio>

#include "util/json.hpp"
#include "util/text.hpp"

namespace smfit::util {

json json::decimal(double number, int digits) {
  json result;
  if (std::isfinite(number)) {
    char text[400];
    std::snprintf(text, sizeof text, "%.*f", digits, number);
    result.type_ = type::number;
    result.text_ = text;
  }
  return result;
}

json json::object(std::initializer_list<field> fields) {
  json result;
  result.type_ = type::object;
  for (const field& each : fields) {
    result.add(each.name, std::move(each.value));
  }
  return result;
}

json& json::add(std::string_view name, json value) {
  as(type::object);
  value.name_ = name;
  items_.push_back(std::move(value));
  return *this;
}

bool json::takes_lines() const {
  return any_of(items_, [this](const json& item) {
    return (type_ == type::array && item.type_ == type::object) || item.takes_lines();
  });
}

void json::write(std::string& out, const std::string& indent) const {
  if (type_ != type::array && type_ != type::object) {
    out += type_ == type::string ? json_string(text_) : is_null() ? "null" : text_;
    return;
  }
  const bool lines = takes_lines();
  const std::string inner = indent + "  ";
  out += type_ == type::array ? '[' : '{';
  for (const json& item : items_) {
    out += &item == items_.data() ? "" : lines ? "," : ", ";
    out += lines ? inner : "";
    out += type_ == type::object ? json_string(item.name_) + ": " : "";
    item.write(out, inner);
  }
  out += lines ? indent : "";
  out += type_ == type::array ? ']' : '}';
}

std::string json::document() const {
  std::string out;
  write(out, "\n");
  return out + '\n';
}

}  // namespace smfit::util
