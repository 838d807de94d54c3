#include "check/policy/policy.hpp"

#include <algorithm>
#include <deque>

#include "check/judge.hpp"
#include "check/policy/patterns.hpp"
#include "check/requirements.hpp"
#include "os/files.hpp"

namespace smfit::policy {
namespace {

constexpr std::size_t largest_policy = std::size_t{64} << 10;

struct word {
  std::string text;
  bool is_quoted = false;
};

class line_reader {
 public:
  explicit line_reader(std::string_view line) {
    constexpr std::string_view blanks = " \t\r";
    for (std::size_t at = 0;
         (at = line.find_first_not_of(blanks, at)) < line.size() && line[at] != '#';) {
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

  bool is_next(std::string_view keyword) const {
    return !empty() && !words_.front().is_quoted &&
           detail::lower_case(words_.front().text) == keyword;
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

  std::vector<std::string> take_until(std::string_view keyword, const std::string& what) {
    std::vector<std::string> all;
    while (!empty() && !is_next(keyword)) {
      all.push_back(take_any(what));
    }
    if (all.empty()) {
      throw util::error(what + " is missing");
    }
    return all;
  }

  std::string take_files() {
    std::string pattern = take_any("the pattern of the files");
    std::replace(pattern.begin(), pattern.end(), '\\', '/');
    return pattern.substr(detail::starts_with(pattern, "./") ? 2 : 0);
  }

  std::optional<std::size_t> take_count(const std::string& keyword) {
    if (!take(keyword)) {
      return std::nullopt;
    }
    const std::string digits = take_any("the number after " + keyword);
    if (digits.size() > 9 || digits.find_first_not_of("0123456789") != std::string::npos) {
      throw util::error(keyword + " takes a whole number, not " + util::in_quotes(digits));
    }
    return std::stoul(digits);
  }

 private:
  std::deque<word> words_;
};

std::vector<capability> read_gpus(const std::vector<std::string>& words) {
  check::requirements listed;
  std::string numbers;
  bool has_later = false;
  for (const std::string& each : words) {
    const bool is_later = detail::lower_case(each) == "later";
    has_later = has_later || is_later;
    numbers += is_later ? "" : each + ' ';
  }
  if (!numbers.empty()) {
    listed.entries = check::read_gpu_list(numbers);
  }
  std::vector<capability> gpus = listed.gpus_for(std::nullopt);
  if (has_later) {
    gpus.push_back(check::later_gpus);
  }
  return gpus;
}

rule read_gap(line_reader& words, rule::kind what) {
  rule read;
  read.what = what;
  if (what == rule::kind::gap && words.take("all")) {
    read.what = rule::kind::gap_elsewhere;
  } else {
    const std::vector<std::string> list = words.take_until("in", "the list of GPUs");
    read.gpus = words.empty() ? read.gpus : read_gpus(list);
  }
  if (!words.take("in")) {
    throw util::error("write `in <files>` after the GPUs");
  }
  read.files = words.take_files();
  if (words.take("kernels")) {
    read.kernels = words.take_until("at-most", "the pattern of the kernels");
  }
  read.count = words.take_count("at-most");
  return read;
}

rule read_rule(line_reader& words) {
  if (words.take("gap")) {
    return read_gap(words, rule::kind::gap);
  }
  if (words.take("only")) {
    return read_gap(words, rule::kind::gap_elsewhere);
  }
  rule read;
  if (words.take("code")) {
    read.what = rule::kind::code;
    read.files = words.take_files();
    read.count = words.take_count("at-least");
  } else if (words.take("any")) {
    read.files = words.take_files();
    read.what = words.take("for-each-kernel") ? rule::kind::any_for_each_kernel : rule::kind::any;
  } else {
    throw util::error(util::in_quotes(words.take_any("the rule")) +
                      " is no rule. The rules are require, code, gap, only and any");
  }
  return read;
}

void read_first_line(line_reader& words) {
  if (!words.take("smfit-policy")) {
    throw util::error("a policy starts with `smfit-policy 1`, and is in UTF-8");
  }
  if (const std::string version = words.take_any("the version"); version != "1") {
    throw util::error("this smfit reads version 1, and not " + util::in_quotes(version));
  }
}

}  // namespace

bool rule::is_gap_for(capability gpu) const {
  return is_gap() && check::contains(gpus, present_number(gpu)) == (what == kind::gap);
}

bool rule::is_for_file(std::string_view name) const { return matches_file(files, name); }

bool rule::is_for_kernel(const std::string& symbol) const {
  if (kernels.empty()) {
    return true;
  }
  const std::string name = kernel_name(symbol);
  return std::any_of(kernels.begin(), kernels.end(),
                     [&name](const std::string& pattern) { return matches(pattern, name); });
}

bool policy::accepts_loss(capability gpu, std::string_view file,
                          const std::optional<std::string>& symbol) const {
  return std::any_of(rules.begin(), rules.end(), [&](const rule& each) {
    return each.is_gap_for(gpu) && !each.count && each.is_for_file(file) &&
           (symbol ? each.is_for_kernel(*symbol) : each.kernels.empty());
  });
}

util::finding policy::about(const rule& each, const std::string& message) const {
  return {path + ':' + std::to_string(each.line), message};
}

policy parse_policy(std::string_view text, const std::string& path) {
  if (text.size() > largest_policy) {
    throw util::error(path + ": a policy has at most " + util::byte_size(largest_policy));
  }
  detail::remove_prefix(text, "\xEF\xBB\xBF");
  policy read{path, {}, {}};
  bool has_started = false;
  for (std::size_t line = 1; !text.empty(); ++line) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1);
    try {
      line_reader words(text.substr(0, text[end] == '\n' ? end : end + 1));
      text.remove_prefix(end + 1);
      if (words.empty()) {
        continue;
      }
      if (!std::exchange(has_started, true)) {
        read_first_line(words);
      } else if (words.take("require")) {
        const std::vector<image> more =
            check::read_gpu_list(util::join(words.take_until("", "the list of GPUs"), " "));
        read.required.insert(read.required.end(), more.begin(), more.end());
      } else {
        read.rules.push_back(read_rule(words));
        read.rules.back().line = line;
      }
      if (!words.empty()) {
        throw util::error(util::in_quotes(words.take_any("a word")) +
                          " is one word too many. A pattern with a space goes in quotes");
      }
    } catch (const util::error& problem) {
      throw util::error(path + ':' + std::to_string(line) + ": " + problem.what());
    }
  }
  if (!has_started) {
    throw util::error(path + ": the policy is empty. It starts with `smfit-policy 1`");
  }
  return read;
}

policy read_policy(const std::string& path) {
  try {
    return parse_policy(os::mapped_file(path).bytes(), path);
  } catch (const os::unreadable& problem) {
    throw util::error(path + ": " + problem.what());
  }
}

}  // namespace smfit::policy
