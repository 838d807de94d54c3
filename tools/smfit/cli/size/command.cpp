#include "cli/command.hpp"

#include <algorithm>

#include "cli/size/output.hpp"
#include "smfit/detail/list_words.hpp"
#include "util/options.hpp"

namespace smfit::cli {
namespace {

constexpr const char* size_help = R"(usage: smfit size [<option>...] <file or folder>...

Says why a built file is as large as it is: its bytes by image, its largest and its repeated kernels,
the cubins that are twins of a lower one, and the settings that would save bytes and cost no GPU.

  --max <size>         fail if a file or package is larger on disk, such as 100M or 1.5GiB
  --top <count>        the length of each list of kernels; by default 10
  --json, --markdown   the form of the output
  --cuobjdump <path>   unpacks images if smfit was built without zstd or lz4

Exit status: 0 fine, 1 above --max, 2 wrong usage or unreadable input.
)";

// Takes up to 15 digits off the text. `scale` is multiplied by ten for each.
std::uint64_t take_digits(std::string_view& text, double& scale) {
  constexpr double most = 1e15;
  std::uint64_t number = 0;
  while (!text.empty() && text.front() >= '0' && text.front() <= '9' && scale < most) {
    scale *= 10;
    number = (number * 10) + static_cast<std::uint64_t>(text.front() - '0');
    text.remove_prefix(1);
  }
  return number;
}

// The units are powers of 1,024 however they are spelled, as for JOB_MEMORY.
double read_size(const std::string& typed) {
  std::string plain = detail::lower_case(typed);
  const auto is_blank = [](char letter) { return detail::is_one_of(letter, " \t\r\n\"'"); };
  plain.erase(std::remove_if(plain.begin(), plain.end(), is_blank), plain.end());
  std::string_view rest = plain;
  double whole_scale = 1;
  double scale = 1;
  auto size = static_cast<double>(take_digits(rest, whole_scale));
  if (detail::remove_prefix(rest, ".")) {
    const auto fraction = static_cast<double>(take_digits(rest, scale));
    size += fraction / scale;
  }
  if (const std::size_t power = std::string_view("kmgt").find(rest.empty() ? ' ' : rest.front());
      power != std::string_view::npos) {
    size *= static_cast<double>(std::uint64_t{1024} << (10 * power));
    rest.remove_prefix(1);
    detail::remove_prefix(rest, "i");
  }
  if (size < 1 || (!rest.empty() && rest != "b")) {
    throw usage_error("--max: " + in_quotes(typed) +
                      " is not a size. Write one such as 100M, 1.5GiB or 4096.");
  }
  return size;
}

std::size_t read_count(const std::string& typed) {
  std::string_view rest = typed;
  double scale = 1;
  const std::uint64_t count = take_digits(rest, scale);
  if (typed.empty() || !rest.empty()) {
    throw usage_error("--top takes a whole number, not " + in_quotes(typed) + '.');
  }
  return count;
}

int run_size(const std::vector<std::string>& arguments) {
  const options given(arguments, {{"--max", takes::value},
                                  {"--top", takes::value},
                                  {"--json"},
                                  {"--markdown"},
                                  {"--cuobjdump", takes::value}});
  refuse_two_forms(given);
  const std::optional<std::string> typed_budget = given.value("--max");
  const auto budget = typed_budget ? std::optional(read_size(*typed_budget)) : std::nullopt;
  const std::size_t top = read_count(given.value("--top").value_or("10"));
  if (given.operands().empty()) {
    throw usage_error("name a file or folder to weigh.");
  }

  const bool is_gate_alone =
      typed_budget && !given.has("--top") && !given.has("--json") && !given.has("--markdown");
  const size::weights weighed = size::weigh(
      given.operands(),
      {binary::unpacker(given.value("--cuobjdump").value_or("")), top, !is_gate_alone, budget});
  print(given.has("--json") ? as_json(weighed) : as_text(weighed, given.has("--markdown")));
  print_findings(weighed.unchecked, "warning: unchecked: ");
  return conclude(weighed.failures, weighed.errors);
}

}  // namespace

extern const command size_command{"size", "say why a built file is large, and what would shrink it",
                                  size_help, run_size};

}  // namespace smfit::cli
