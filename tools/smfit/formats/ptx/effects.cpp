#include "formats/ptx/effects.hpp"

#include <algorithm>
#include <iterator>

namespace smfit::ptx {
namespace {

// `assumed` answers for a function that calls itself.
template <class Work>
bool remembered(std::unordered_map<const symbol*, bool>& answers, const symbol& function,
                bool assumed, const Work& work) {
  if (answers.emplace(&function, assumed).second) {
    const bool answer = work();
    answers[&function] = answer;
  }
  return answers[&function];
}

bool only_computes(token operation) {
  constexpr token operations[] = {"add",  "and", "bra", "cvt", "cvta", "div", "exit", "ld",
                                  "mad",  "mov", "mul", "not", "or",   "rem", "ret",  "selp",
                                  "setp", "shl", "shr", "sub", "trap", "xor"};
  return std::find(std::begin(operations), std::end(operations), operation) != std::end(operations);
}

}  // namespace

bool effects::always_traps(const symbol& function) {
  return remembered(traps_, function, false, [&] {
    return function.code ? every_path_traps(*function.code) : function.name == "__assertfail";
  });
}

bool effects::calls_a_trap(const statement& step) {
  const token name = step.callee();
  const symbol* callee = name.empty() ? nullptr : file_.find(name);
  return callee != nullptr && always_traps(*callee);
}

// A statement leads to a trap once all that can follow it do, which is never so inside a loop.
bool effects::every_path_traps(const std::vector<statement>& code) {
  std::unordered_map<token, std::size_t> labels;
  std::vector<std::size_t> traps;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at].is_label()) {
      if (!labels.emplace(code[at].all[0], at).second) {
        return false;
      }
    } else if (!code[at].is_guarded() && (code[at].opcode() == "trap" || calls_a_trap(code[at]))) {
      traps.push_back(at);
    }
  }
  if (traps.empty()) {
    return false;
  }
  std::vector<bool> doomed(code.size() + 1);
  for (const std::size_t at : traps) {
    doomed[at] = true;
  }
  const auto all_that_follows_is_doomed = [&](std::size_t at) -> bool {
    const statement& step = code[at];
    const token operation = stem(step.opcode());
    if (operation == "bra") {
      const auto target = labels.find(step.body[1]);
      return target != labels.end() && doomed[target->second] &&
             (!step.is_guarded() || doomed[at + 1]);
    }
    if (!doomed[at + 1] || operation == "ret" || operation == "exit" || operation == "brx") {
      return false;
    }
    const symbol* callee = file_.find(step.callee());
    return operation != "call" || (callee != nullptr && !may_end_the_thread(*callee));
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t at = code.size(); at-- > 0;) {
      if (!doomed[at] && all_that_follows_is_doomed(at)) {
        doomed[at] = changed = true;
      }
    }
  }
  return doomed[0];
}

bool effects::may_end_the_thread(const symbol& function) {
  const auto ends = [this](const statement& step) {
    const symbol* callee = file_.find(step.callee());
    return step.opcode() == "exit" ||
           (!step.callee().empty() && (callee == nullptr || may_end_the_thread(*callee)));
  };
  return remembered(ends_, function, true, [&] {
    return !always_traps(function) &&
           (function.code ? function.says(".noreturn") ||
                                std::any_of(function.code->begin(), function.code->end(), ends)
                          : function.name != "vprintf");
  });
}

bool effects::does_nothing(const symbol& function) {
  return remembered(idle_, function, false, [&] {
    return always_traps(function) ||
           (function.code && std::all_of(function.code->begin(), function.code->end(),
                                         [this](const auto& step) { return is_harmless(step); }));
  });
}

bool effects::is_harmless(const statement& step) {
  const token operation = stem(step.opcode());
  if (operation == "call") {
    const symbol* callee = file_.find(step.callee());
    return callee != nullptr && does_nothing(*callee);
  }
  if (operation == "st") {
    return starts_with(step.opcode(), "st.param") || starts_with(step.opcode(), "st.local") ||
           step.body[2] == "%SP";
  }
  return step.is_label() || !is_name(operation) || only_computes(operation);
}

}  // namespace smfit::ptx
