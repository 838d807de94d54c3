#include "formats/ptx/kernels.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>
#include <vector>

#include "formats/binary/names.hpp"
#include "formats/ptx/effects.hpp"
#include "util/error.hpp"

namespace smfit::ptx {
namespace {

bool is_kernel(const symbol& each) { return each.kind == symbol_kind::kernel && each.code; }

struct instruction_use {
  const symbol* kernel;
  std::set<token> opcodes;
};

std::set<const symbol*> kernels_with_every_instruction(const module& file) {
  std::vector<instruction_use> uses;
  for (const symbol& each : file.symbols()) {
    if (each.code && is_kernel(each)) {
      std::unordered_set<token> opcodes;
      for (const statement& step : *each.code) {
        opcodes.insert(step.is_label() ? token() : step.opcode());
      }
      uses.push_back({&each, {opcodes.begin(), opcodes.end()}});
    }
  }
  // Each time, the kernel that adds the most instructions for its size.
  const auto adds_less = [](const instruction_use& one, const instruction_use& other) {
    return one.opcodes.size() * (other.kernel->code->size() + 1) <
           other.opcodes.size() * (one.kernel->code->size() + 1);
  };
  std::set<const symbol*> chosen;
  for (;;) {
    const auto best = std::max_element(uses.begin(), uses.end(), adds_less);
    if (best == uses.end() || best->opcodes.empty()) {
      return chosen;
    }
    chosen.insert(best->kernel);
    for (const token opcode : std::set<token>(best->opcodes)) {
      for (instruction_use& use : uses) {
        use.opcodes.erase(opcode);
      }
    }
  }
}

}  // namespace

bool has_only_idle_kernels(std::string_view text) {
  const module file(text);
  effects of(file);
  bool has_any = false;
  for (const symbol& each : file.symbols()) {
    if (is_kernel(each) && !binary::is_helper_kernel(each.name)) {
      if (!of.does_nothing(each)) {
        return false;
      }
      has_any = true;
    }
  }
  return has_any;
}

std::string sample_of_kernels(std::string_view text) {
  const module file(text);
  const std::set<const symbol*> chosen = kernels_with_every_instruction(file);
  std::set<std::pair<std::size_t, std::size_t>> left_out;
  for (const symbol& each : file.symbols()) {
    if (is_kernel(each) && chosen.count(&each) == 0) {
      left_out.emplace(each.text.data() - text.data(), each.text.size());
    }
  }
  std::string sample;
  std::size_t next = 0;
  for (const auto& [start, size] : left_out) {
    sample += text.substr(next, start - next);
    next = start + size;
  }
  return sample.append(text.substr(next));
}

std::string with_target(std::string text, const std::string& target) {
  constexpr std::string_view directive = "\n.target ";
  const std::size_t at = text.find(directive);
  if (at == std::string::npos) {
    throw util::error("the compiler's output is not PTX");
  }
  const std::size_t start = at + directive.size();
  return text.replace(start, text.find_first_of(", \n", start) - start, target);
}

}  // namespace smfit::ptx
