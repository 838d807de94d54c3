#include "cli/command.hpp"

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

double read_size(const std::string& typed) {
  const std::uint64_t size = bytes_in(typed, "--max");
  if (size == 0) {
    throw usage_error("--max: " + in_quotes(typed) + " is not a size that a file can keep to.");
  }
  return static_cast<double>(size);
}

std::size_t read_count(const std::string& typed) {
  const std::optional<std::uint64_t> count = whole_number(typed);
  if (!count) {
    throw usage_error("--top takes a whole number, not " + in_quotes(typed) + '.');
  }
  return *count;
}

int run_size(const std::vector<std::string>& arguments) {
  const parsed_options options(arguments, {{"--max", takes::value},
                                           {"--top", takes::value},
                                           {"--json"},
                                           {"--markdown"},
                                           {"--cuobjdump", takes::value}});
  options.refuse_both("--json", "--markdown");
  const std::optional<std::string> typed_budget = options.value("--max");
  const auto budget = typed_budget ? std::optional(read_size(*typed_budget)) : std::nullopt;
  const std::size_t top = read_count(options.value("--top").value_or("10"));
  if (options.operands().empty()) {
    throw usage_error("name a file or folder to weigh.");
  }

  const bool is_gate_alone =
      typed_budget && !options.has("--top") && !options.has("--json") && !options.has("--markdown");
  const size::weights weighed =
      size::weigh(options.operands(), {binary::unpacker(options.value("--cuobjdump").value_or("")),
                                       top, !is_gate_alone, budget, show_progress});
  print(options.has("--json") ? as_json(weighed) : as_text(weighed, options.has("--markdown")));
  print_findings(weighed.unchecked, "warning: unchecked: ");
  return conclude(weighed.failures, weighed.errors);
}

}  // namespace

extern const command size_command{"size", "say why a built file is large, and what would shrink it",
                                  size_help, run_size};

}  // namespace smfit::cli
