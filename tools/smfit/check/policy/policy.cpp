#include "check/policy/policy.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "check/judge.hpp"
#include "formats/binary/names.hpp"
#include "os/files.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::policy {
namespace {

constexpr std::size_t largest_policy = std::size_t{64} << 20;

struct word {
  std::string text;
  bool is_quoted = false;
};

class line_reader {
 public:
  explicit line_reader(std::string_view line) {
    constexpr std::string_view blanks = " \t\r";
    for (std::size_t at = 0; (at = line.find_first_not_of(blanks, at)) < line.size();) {
      if (line[at] == '#') {
        has_comment_ = true;
        break;
      }
      const bool is_quoted = line[at] == '"' || line[at] == '\'';
      const std::size_t end =
          is_quoted ? line.find(line[at], at + 1) : line.find_first_of(blanks, at);
      if (is_quoted && end == std::string_view::npos) {
        throw util::error("a quote is not closed");
      }
      at += is_quoted ? 1 : 0;
      words_.push_back({std::string(line.substr(at, end - at)), is_quoted});
      at = std::min(end, line.size()) + 1;
    }
  }

  bool empty() const { return words_.empty(); }
  bool has_comment() const { return has_comment_; }

  bool is_next(std::string_view keyword) const {
    return !empty() && !words_.front().is_quoted && lower_case(words_.front().text) == keyword;
  }

  bool take(std::string_view keyword) {
    const bool is_there = is_next(keyword);
    if (is_there) {
      words_.pop_front();
    }
    return is_there;
  }

  std::string take_any(const std::string& what) {
    if (empty() || words_.front().text.empty()) {
      throw util::error(what + " is missing");
    }
    std::string text = std::move(words_.front().text);
    words_.pop_front();
    return text;
  }

  std::vector<std::string> take_until(std::initializer_list<std::string_view> keywords,
                                      const std::string& what) {
    const auto is_at = [this](std::string_view keyword) { return is_next(keyword); };
    std::vector<std::string> taken;
    while (!empty() && util::none_of(keywords, is_at)) {
      taken.push_back(take_any(what));
    }
    if (taken.empty()) {
      throw util::error(what + " is missing");
    }
    return taken;
  }

  std::string take_files() {
    std::string pattern = take_any("the pattern of the files");
    std::replace(pattern.begin(), pattern.end(), '\\', '/');
    return pattern.substr(starts_with(pattern, "./") ? 2 : 0);
  }

  std::optional<std::size_t> take_count(const std::string& keyword) {
    if (!take(keyword)) {
      return std::nullopt;
    }
    const std::string digits = take_any("the number after " + keyword);
    if (digits.size() > 9 || !util::whole_number(digits)) {
      throw util::error(keyword + " takes a whole number, not " + util::in_quotes(digits));
    }
    return std::stoul(digits);
  }

 private:
  std::deque<word> words_;
  bool has_comment_ = false;
};

// The name of a product may have several words, as "RTX 4090" has.
capability last_gpu_of(const std::vector<std::string>& words) {
  constexpr std::size_t most_words = 6;
  std::string name;
  for (std::size_t taken = 1; taken <= std::min(words.size(), most_words); ++taken) {
    name.insert(0, words[words.size() - taken] + ' ');
    if (const std::vector<image> entries = parse_images(name).images; !entries.empty()) {
      return present_number(entries.back().arch.gpu);
    }
  }
  return present_number(check::read_gpu_list(util::join(words, " ")).back().arch.gpu);
}

// Takes lists such as "8.0 H100", "later", "9.0+" and "9.0 and later".
gpu_choice read_gpus(const std::vector<std::string>& typed, bool is_inverted) {
  gpu_choice choice{{}, std::nullopt, is_inverted};
  const auto add_from = [&choice](capability gpu) {
    choice.from = std::min(gpu, choice.from.value_or(gpu));
  };
  const std::vector<std::string> words = util::split_at(util::join(typed, " "), " ,;");
  const auto is_word = [&words](std::size_t at, std::string_view spelling,
                                std::string_view synonym) {
    const std::string word = at < words.size() ? lower_case(words[at]) : "";
    return word == spelling || word == synonym;
  };
  std::vector<std::string> list;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const bool says_and_later = is_word(at, "and", "or") && is_word(at + 1, "later", "newer");
    const bool has_plus = words[at].back() == '+';
    if (is_word(at, "later", "later")) {
      add_from(check::later_gpus);
    } else if (says_and_later || has_plus) {
      list.push_back(has_plus ? words[at].substr(0, words[at].size() - 1) : "");
      add_from(last_gpu_of(list));
      at += says_and_later ? 1 : 0;
    } else {
      list.push_back(words[at]);
    }
  }
  const std::vector<image> entries =
      list.empty() ? std::vector<image>() : check::read_gpu_list(util::join(list, " "));
  choice.listed = named_gpus(entries);
  for (const image& entry : entries) {
    // PTX runs on every later GPU, so `only` must not accept a gap on any of them.
    if (serves_later_gpus(entry)) {
      add_from(is_inverted ? entry.arch.gpu : check::later_gpus);
    }
  }
  return choice;
}

// Such a pattern comes of a name that was split at a space, or of a misspelled keyword.
void refuse_stray_word(const std::string& pattern, bool stands_alone) {
  const auto count = [&pattern](char letter) {
    return std::count(pattern.begin(), pattern.end(), letter);
  };
  const bool is_cut = pattern.back() == ',' ||
                      (count('*') == 0 && (count('(') != count(')') || count('<') > count('>')));
  const bool names_nothing = pattern.find_first_not_of("*?&()<>,:") == std::string::npos;
  const bool is_number = pattern.find_first_not_of("0123456789") == std::string::npos;
  if (is_cut || is_number || pattern == "void" || (names_nothing && !stands_alone)) {
    throw util::error(util::in_quotes(pattern) +
                      " is no pattern of kernels. Put a name with a space in quotes, separate "
                      "patterns by spaces alone, and write a count as `at-most <n>`");
  }
}

std::vector<rule> read_kernel_rules(line_reader& words, rule::kind what, bool is_inverted) {
  rule common;
  common.what = what;
  if (what != rule::kind::gone && !is_inverted && words.take("all")) {
    common.gpus.is_inverted = true;
  } else if (what != rule::kind::gone) {
    const std::vector<std::string> list = words.take_until({"in"}, "the list of GPUs");
    common.gpus = words.empty() ? common.gpus : read_gpus(list, is_inverted);
  }
  if (!words.take("in")) {
    throw util::error(what == rule::kind::gone ? "write `gone in <files>`"
                                               : "write `in <files>` after the GPUs");
  }
  common.files = words.take_files();
  std::vector<std::string> kernels{""};
  if (words.take("kernel")) {
    common.is_literal = true;
    kernels = {words.take_any("the name of the kernel")};
  } else if (words.take("kernels")) {
    kernels = words.take_until({"beside", "at-most"}, "the pattern of the kernels");
    for (const std::string& pattern : kernels) {
      refuse_stray_word(pattern, kernels.size() == 1);
    }
  }
  if (!kernels.front().empty() && words.take("beside")) {
    common.beside = binary::without_void(words.take_any("the kernel after `beside`"));
  }
  common.count = what == rule::kind::gone ? std::nullopt : words.take_count("at-most");
  std::vector<rule> rules;
  for (const std::string& kernel : kernels) {
    const std::string name = binary::without_void(kernel);
    rules.emplace_back(common).kernel = name.empty() ? kernel : name;
  }
  return rules;
}

std::vector<rule> read_rules(line_reader& words) {
  constexpr std::pair<const char*, rule::kind> keywords[] = {{"gap", rule::kind::gap},
                                                             {"only", rule::kind::gap},
                                                             {"jit", rule::kind::jit},
                                                             {"gone", rule::kind::gone}};
  for (const auto& [keyword, what] : keywords) {
    if (words.take(keyword)) {
      return read_kernel_rules(words, what, keyword == std::string_view("only"));
    }
  }
  rule file_rule;
  if (words.take("code")) {
    file_rule.what = rule::kind::code;
    file_rule.files = words.take_files();
    file_rule.is_literal = words.take("kernel");
    file_rule.kernel =
        file_rule.is_literal ? binary::without_void(words.take_any("the name of the kernel")) : "";
    file_rule.count = words.take_count("at-least");
  } else if (words.take("any")) {
    file_rule.files = words.take_files();
    file_rule.what =
        words.take("for-each-kernel") ? rule::kind::any_for_each_kernel : rule::kind::any;
  } else {
    throw util::error(
        util::in_quotes(words.take_any("the rule")) +
        " is no rule. The rules are require, no-jit, driver, code, gap, only, jit, gone and any");
  }
  return {file_rule};
}

// Whether the line is a requirement, which is then added.
bool read_requirement(line_reader& words, check::requirements& required) {
  if (words.take("require")) {
    required.add({check::read_gpu_list(util::join(words.take_until({}, "the list of GPUs"), " "))});
  } else if (words.take("driver")) {
    if (required.driver) {
      throw util::error("a policy has one `driver` line at most");
    }
    required.driver = check::read_driver(util::join(words.take_until({}, "the driver"), " "));
  } else if (words.take("no-jit")) {
    required.no_jit = true;
  } else {
    return false;
  }
  return true;
}

void read_first_line(line_reader& words) {
  if (!words.take("smfit-policy")) {
    throw util::error("a policy starts with `smfit-policy 2`, and is in UTF-8");
  }
  const std::string version = words.take_any("the version");
  if (version != "1" && version != "2") {
    throw util::error("this smfit reads versions 1 and 2, and not " + util::in_quotes(version));
  }
}

}  // namespace

bool gpu_choice::has(capability gpu) const {
  gpu = present_number(gpu);
  return (util::contains(listed, gpu) || (from && gpu >= *from)) != is_inverted;
}

util::finding policy::about(const rule& subject, const std::string& message) const {
  return {path + ':' + std::to_string(subject.line), message};
}

policy parse_policy(std::string_view text, const std::string& path) {
  constexpr std::size_t most_lines = 500000;
  constexpr std::size_t longest_line = std::size_t{1} << 20;
  if (text.size() > largest_policy ||
      static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n')) > most_lines) {
    throw util::error(path + ": a policy has at most " + util::byte_size(largest_policy) + " and " +
                      util::counted(most_lines, "line"));
  }
  detail::remove_prefix(text, "\xEF\xBB\xBF");
  policy parsed{path, std::string(text), {}, {}};
  bool has_started = false;
  bool follows_comment = false;
  std::size_t number = 0;
  for (const std::string& line : util::lines_of(text)) {
    ++number;
    try {
      if (line.size() > longest_line || parsed.rules.size() > most_lines) {
        throw util::error("a line has at most " + util::byte_size(longest_line) +
                          ", and a policy " + util::counted(most_lines, "pattern"));
      }
      line_reader words(line);
      const bool has_comment =
          std::exchange(follows_comment, words.empty() && words.has_comment()) ||
          words.has_comment();
      if (words.empty()) {
        continue;
      }
      if (!std::exchange(has_started, true)) {
        read_first_line(words);
      } else if (!read_requirement(words, parsed.required)) {
        for (rule& each : read_rules(words)) {
          each.line = number;
          each.has_comment = has_comment;
          parsed.rules.push_back(std::move(each));
        }
      }
      if (!words.empty()) {
        throw util::error(util::in_quotes(words.take_any("a word")) +
                          " is one word too many. A name or pattern with a space goes in quotes");
      }
    } catch (const util::error& problem) {
      throw util::error(path + ':' + std::to_string(number) + ": " + problem.what());
    }
  }
  if (!has_started) {
    throw util::error(path + ": the policy is empty. It starts with `smfit-policy 2`");
  }
  return parsed;
}

policy read_policy(const std::string& path) {
  try {
    return parse_policy(os::mapped_file(path).bytes(), path);
  } catch (const os::unreadable& problem) {
    throw util::error(path + ": " + problem.what());
  }
}

}  // namespace smfit::policy
