#include "cli/printing.hpp"

#include <chrono>
#include <cstdio>
#include <utility>

#include "os/system.hpp"

namespace smfit::cli {
namespace {

using util::printable;

void print_advice(std::string_view line) { print_to_errors("       " + printable(line) + '\n'); }

const auto time_of_start = std::chrono::steady_clock::now();

}  // namespace

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

// Where both streams go to one log, results and errors keep their order.
void print_to_errors(std::string_view text) {
  std::fflush(stdout);
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void print_error(std::string_view message) {
  print_to_errors("smfit: " + printable(message) + '\n');
}

void print_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    print_error("warning: " + warning);
  }
}

void print_findings(const std::vector<util::finding>& findings, const std::string& label) {
  for (const util::finding& finding : findings) {
    print_error(label + (finding.path.empty() ? "" : finding.path + ": ") + finding.message);
    if (!finding.advice.empty()) {
      print_advice(finding.advice);
    }
  }
}

void suggest_rules(const std::string& start, const std::vector<std::string>& rules) {
  constexpr std::size_t most_shown = 12;
  if (!rules.empty()) {
    print_error(
        start + " with " + util::counted(rules.size(), "rule") +
        (rules.size() > most_shown ? ". --json has them all, and these are the first:" : ":"));
  }
  for (std::size_t at = 0; at < rules.size() && at < most_shown; ++at) {
    print_advice(rules[at]);
  }
}

void show_progress(std::string_view path, double share) {
  using namespace std::chrono_literals;
  static const std::size_t width = os::terminal_width(os::stream::error).value_or(0);
  static auto next_time = time_of_start + 300ms;
  static bool is_shown = false;
  if (path.empty() && std::exchange(is_shown, false)) {
    print_to_errors("\r\x1b[K");
  }
  if (path.empty() || width == 0 || std::chrono::steady_clock::now() < next_time) {
    return;
  }
  next_time = std::chrono::steady_clock::now() + 100ms;
  std::string line = "smfit: reading ";
  if (share >= 0) {
    line += '(' + std::to_string(static_cast<int>(100 * std::min(share, 1.0))) + "%) ";
  }
  // A line that wraps cannot be written over, so the path loses its start.
  const std::size_t room = std::max(width, line.size() + 1) - line.size() - 1;
  const std::string name = printable(path);
  std::size_t start = name.size() - std::min(room, name.size());
  while (start < name.size() && (name[start] & 0xC0) == 0x80) {
    ++start;
  }
  print_to_errors('\r' + line + name.substr(start) + "\x1b[K");
  is_shown = true;
}

}  // namespace smfit::cli
