#include "util/json.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "util/error.hpp"
#include "util/text.hpp"

namespace smfit::util {

class json_parser {
 public:
  json_parser(std::string_view text, std::size_t most_values)
      : document_(text), rest_(text), most_values_(most_values) {}

  json document() {
    take("\xEF\xBB\xBF");
    json top = value(0);
    skip_spaces();
    if (!rest_.empty()) {
      fail("the end");
    }
    return top;
  }

 private:
  static constexpr int deepest = 64;

  [[noreturn]] void fail(const std::string& expected) const {
    const auto line = std::count(document_.begin(), document_.end() - rest_.size(), '\n') + 1;
    throw error("not JSON: expected " + expected + " on line " + std::to_string(line));
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool take(std::string_view token) { return detail::remove_prefix(rest_, token); }

  bool take_token(std::string_view token) {
    skip_spaces();
    return take(token);
  }

  void expect(std::string_view token) {
    if (!take_token(token)) {
      fail('\'' + std::string(token) + '\'');
    }
  }

  json value(int depth) {
    if (++values_ > most_values_) {
      throw error("it has more than the limit of " + counted(most_values_, "JSON value"));
    }
    json parsed;
    if (depth > deepest) {
      fail("at most " + std::to_string(deepest) + " levels");
    } else if (take_token("{")) {
      parsed.type_ = json::type::object;
      items(parsed, "}", depth);
    } else if (take("[")) {
      parsed.type_ = json::type::array;
      items(parsed, "]", depth);
    } else if (take("\"")) {
      parsed.type_ = json::type::string;
      parsed.text_ = rest_of_string();
    } else if (const bool truth = take("true"); truth || take("false")) {
      parsed.type_ = json::type::boolean;
      parsed.text_ = truth ? "true" : "false";
    } else if (!take("null")) {
      parsed.type_ = json::type::number;
      parsed.text_ = rest_.substr(0, rest_.find_first_not_of("+-.0123456789eE"));
      char* end = nullptr;
      std::strtod(parsed.text_.c_str(), &end);
      if (parsed.text_.empty() || *end != '\0') {
        fail("a value");
      }
      rest_.remove_prefix(parsed.text_.size());
    }
    return parsed;
  }

  void items(json& into, std::string_view close, int depth) {
    if (take_token(close)) {
      return;
    }
    do {
      std::string name;
      if (into.type_ == json::type::object) {
        expect("\"");
        name = rest_of_string();
        expect(":");
      }
      into.items_.push_back(value(depth + 1));
      into.items_.back().name_ = name;
    } while (take_token(","));
    expect(close);
  }

  std::string rest_of_string() {
    constexpr std::string_view escapes = "\"\\/bfnrt";
    constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
    std::string text;
    while (!take("\"")) {
      if (take("\\u")) {
        append_escaped_character(text);
        continue;
      }
      const bool escaped = take("\\");
      if (rest_.empty() || (escaped && escapes.find(rest_.front()) == std::string_view::npos)) {
        fail("the rest of a string");
      }
      text += escaped ? meanings[escapes.find(rest_.front())] : rest_.front();
      rest_.remove_prefix(1);
    }
    return text;
  }

  unsigned four_hex_digits() {
    unsigned code = 0;
    const std::string_view digits = rest_.substr(0, 4);
    const char* first = digits.data();
    if (std::from_chars(first, first + digits.size(), code, 16).ptr - first != 4) {
      fail("four hex digits");
    }
    rest_.remove_prefix(4);
    return code;
  }

  void append_escaped_character(std::string& text) {
    unsigned code = four_hex_digits();
    if (code >> 10 == 0xD800 >> 10 && take("\\u")) {
      code = 0x10000 + ((code & 0x3FF) << 10 | (four_hex_digits() & 0x3FF));
    }
    constexpr unsigned leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>(leads[more] | code >> 6 * more);
    while (more-- > 0) {
      text += static_cast<char>(0x80 | (code >> 6 * more & 0x3F));
    }
  }

  std::string_view document_;
  std::string_view rest_;
  std::size_t most_values_;
  std::size_t values_ = 0;
};

json json::parse(std::string_view text, std::size_t most_values) {
  return json_parser(text, most_values).document();
}

const json& json::as(type expected) const {
  constexpr const char* names[] = {"null",     "true or false", "a number",
                                   "a string", "a list",        "an object"};
  if (type_ != expected) {
    throw error((name_.empty() ? "a value" : in_quotes(name_)) + " is " +
                names[static_cast<int>(type_)] + ", and should be " +
                names[static_cast<int>(expected)]);
  }
  return *this;
}

const json* json::find(std::string_view name) const {
  return first_where(fields(), [name](const json& member) { return member.name_ == name; });
}

const std::vector<json>& json::optional_list(std::string_view name) const {
  static const std::vector<json> none;
  const json* list = find(name);
  return list != nullptr ? list->array() : none;
}

const json& json::operator[](std::string_view name) const {
  const json* member = find(name);
  if (member == nullptr) {
    throw error("the field " + in_quotes(name) + " is missing");
  }
  return *member;
}

}  // namespace smfit::util
