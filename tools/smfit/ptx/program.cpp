#include "ptx/program.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "common/digest.hpp"
#include "ptx/canonical.hpp"

namespace smfit::ptx {
namespace {

// Follows references, and puts each symbol in its canonical form once.
class symbol_graph {
 public:
  explicit symbol_graph(std::string_view text) : file_(text), effects_(file_) {}

  const module& file() const { return file_; }
  bool does_nothing(const symbol& kernel) { return effects_.does_nothing(kernel); }

  const canonical_form& form_of(const symbol& subject) {
    auto found = forms_.find(&subject);
    if (found == forms_.end()) {
      found = forms_.emplace(&subject, canonical_form_of(subject, file_, effects_)).first;
    }
    return found->second;
  }

  struct reach {
    std::vector<const symbol*> symbols;
    // Of their forms, and of which refers to which.
    std::string digest;
  };

  reach reach_of(const canonical_form& root) {
    reach found;
    cli::digest whole;
    std::unordered_map<const symbol*, std::size_t> numbers;
    for (std::size_t at = 0; at <= found.symbols.size(); ++at) {
      const canonical_form& form = at == 0 ? root : form_of(*found.symbols[at - 1]);
      whole.add(form.digest);
      for (const symbol* other : form.references) {
        const auto [entry, is_new] = numbers.emplace(other, numbers.size());
        whole.add(std::to_string(entry->second));
        if (is_new) {
          found.symbols.push_back(other);
        }
      }
    }
    found.digest = whole.text();
    return found;
  }

 private:
  module file_;
  effects effects_;
  std::unordered_map<const symbol*, canonical_form> forms_;
};

bool is_seen_from_outside(const symbol& subject) {
  if (subject.says(".extern") || is_literal(subject)) {
    return false;
  }
  if (subject.says(".visible") || subject.says(".weak") || subject.says(".common")) {
    return true;
  }
  // The host cannot name shared memory, a function's static, a virtual table or libdevice's tables.
  return subject.kind == symbol_kind::variable && !subject.says(".shared") &&
         !begins(subject.name, "_ZZ") && !begins(subject.name, "_ZT") &&
         !begins(subject.name, "__cudart_");
}

struct instruction_use {
  token kernel;
  std::set<token> opcodes;
  std::size_t size = 0;
};

std::optional<std::string> first_other_name(const std::map<std::string, std::string>& one,
                                            const std::map<std::string, std::string>& other) {
  const auto [mine, theirs] = std::mismatch(one.begin(), one.end(), other.begin(), other.end());
  if (mine == one.end()) {
    return theirs == other.end() ? std::nullopt : std::optional(theirs->first);
  }
  return theirs == other.end() ? mine->first : std::min(mine->first, theirs->first);
}

}  // namespace

std::string program::digest() const {
  cli::digest whole;
  for (const auto* part : {&kernels, &others}) {
    for (const auto& [name, own] : *part) {
      whole.add(name).add(own);
    }
  }
  return whole.text();
}

program read_program(std::string_view text) {
  symbol_graph graph(text);
  program found;
  for (const symbol& each : graph.file().symbols()) {
    const bool is_kernel = each.kind == symbol_kind::kernel && each.code;
    if (is_kernel || is_seen_from_outside(each)) {
      (is_kernel ? found.kernels : found.others)[stable_name(each.name)] +=
          graph.reach_of(graph.form_of(each)).digest;
      found.idle_kernels += is_kernel && graph.does_nothing(each) ? 1 : 0;
    }
  }
  for (const token_run directive : graph.file().directives()) {
    found.others[std::string(directive[0])] +=
        graph.reach_of(canonical_form_of(directive, graph.file())).digest;
  }
  return found;
}

std::vector<std::string> kernels_with_every_instruction(std::string_view text) {
  symbol_graph graph(text);
  std::unordered_map<const symbol*, std::set<token>> opcodes;
  for (const symbol& each : graph.file().symbols()) {
    if (each.code) {
      std::set<token>& own = opcodes[&each];
      for (const statement& step : *each.code) {
        own.insert(step.is_label() ? token() : step.opcode());
      }
    }
  }
  std::vector<instruction_use> uses;
  for (const symbol& each : graph.file().symbols()) {
    if (each.kind == symbol_kind::kernel && each.code) {
      instruction_use use{each.name, opcodes[&each], each.code->size()};
      for (const symbol* reached : graph.reach_of(graph.form_of(each)).symbols) {
        use.opcodes.insert(opcodes[reached].begin(), opcodes[reached].end());
        use.size += reached->code ? reached->code->size() : 0;
      }
      uses.push_back(std::move(use));
    }
  }
  // Each time, the kernel that adds the most instructions for its size.
  const auto adds_less = [](const instruction_use& one, const instruction_use& other) {
    return one.opcodes.size() * (other.size + 1) < other.opcodes.size() * (one.size + 1);
  };
  std::vector<std::string> chosen;
  for (;;) {
    const auto best = std::max_element(uses.begin(), uses.end(), adds_less);
    if (best == uses.end() || best->opcodes.empty()) {
      return chosen;
    }
    chosen.emplace_back(best->kernel);
    for (const token opcode : std::set<token>(best->opcodes)) {
      for (instruction_use& use : uses) {
        use.opcodes.erase(opcode);
      }
    }
  }
}

std::optional<difference> first_difference(const program& one, const program& other) {
  if (const auto kernel = first_other_name(one.kernels, other.kernels)) {
    return difference{true, *kernel};
  }
  if (const auto name = first_other_name(one.others, other.others)) {
    return difference{false, *name};
  }
  return std::nullopt;
}

}  // namespace smfit::ptx
