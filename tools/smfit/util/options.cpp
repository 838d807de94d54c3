#include "util/options.hpp"

#include <cmath>

#include "smfit/detail/list_words.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace smfit::util {
namespace {

const option& find_option(std::initializer_list<option> known, const std::string& name) {
  std::vector<std::string> names;
  for (const option& candidate : known) {
    if (candidate.name == name) {
      return candidate;
    }
    names.emplace_back(candidate.name);
  }
  throw usage_error("unknown option " + in_quotes(name) + "." +
                    (names.empty() ? "" : " The options are " + join(names, ", ") + "."));
}

}  // namespace

parsed_options::parsed_options(const std::vector<std::string>& arguments,
                               std::initializer_list<option> known, operands_are order) {
  bool ended = false;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (ended || word->size() < 2 || word->front() != '-') {
      operands_.push_back(*word);
      ended = ended || order == operands_are::last;
      continue;
    }
    if (*word == "--") {
      ended = true;
      continue;
    }
    if (*word == "-h" || *word == "--help") {
      throw help_requested();
    }
    const std::size_t equals = word->find('=');
    const std::string name = word->substr(0, equals);
    const takes what = find_option(known, name).what;
    if (what == takes::value && has(name)) {
      throw usage_error(name + " is given twice.");
    }
    if (what == takes::nothing) {
      if (equals != std::string::npos) {
        throw usage_error(name + " takes no value.");
      }
      given_.emplace_back(name, "");
    } else if (equals != std::string::npos) {
      given_.emplace_back(name, word->substr(equals + 1));
    } else if (word + 1 != arguments.end() && word[1] != "--") {
      given_.emplace_back(name, *++word);
    } else {
      throw usage_error(name + " needs a value.");
    }
  }
}

std::optional<std::string> parsed_options::value(std::string_view name) const {
  const std::vector<std::string> texts = values(name);
  return texts.empty() ? std::nullopt : std::optional(texts.back());
}

std::vector<std::string> parsed_options::values(std::string_view name) const {
  std::vector<std::string> texts;
  for (const auto& [option_name, text] : given_) {
    if (option_name == name) {
      texts.push_back(text);
    }
  }
  return texts;
}

void parsed_options::refuse_both(const std::string& first, const std::string& second) const {
  if (has(first) && has(second)) {
    throw usage_error(first + " and " + second + " cannot stand together.");
  }
}

std::uint64_t bytes_in(const std::string& typed, const std::string& setting) {
  const std::string plain = lower_case(join(split_at(typed, " \t\r\n\"'"), ""));
  const std::string number = plain.substr(0, plain.find_first_not_of("0123456789."));
  const std::string unit = plain.substr(number.size());
  char* end = nullptr;
  double size = std::strtod(number.c_str(), &end);
  bool is_known = unit.empty() || unit == "b";
  int shift = 0;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    shift += 10;
    if (unit == prefix || unit == prefix + 'b' || unit == prefix + 'i' || unit == prefix + "ib") {
      size = std::ldexp(size, shift);
      is_known = true;
    }
  }
  if (!is_known || number.empty() || *end != 0 || size > 1e18) {
    throw usage_error(setting + ": " + in_quotes(typed) +
                      " is not a size. Write one such as 100M, 1.5GiB or 4096.");
  }
  return static_cast<std::uint64_t>(size);
}

}  // namespace smfit::util
