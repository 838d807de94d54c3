#include "ptx/invariants.hpp"

#include <algorithm>
#include <cstdint>
#include <initializer_list>

namespace smfit::ptx {
namespace {

constexpr int longest_chain = 64;

bool is_among(token word, std::initializer_list<token> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

// Floating-point arithmetic is not, as ptxas may fuse it by where it stands, and neither is
// arithmetic with a carry.
bool is_pure(token opcode) {
  const token operation = stem(opcode);
  if (is_among(operation, {"mov", "cvta"}) || begins(opcode, "ld.param")) {
    return true;
  }
  return is_among(operation, {"add", "and", "cvt", "mad", "mul", "or", "shl", "shr", "sub"}) &&
         opcode.find('f') == token::npos && opcode.find(".cc") == token::npos;
}

// .reg .b32 %r<12>
bool declares_numbered_registers(const statement& step) {
  return step.all.size() == 6 && step.all[0] == ".reg" && step.all[2].front() == '%' &&
         step.all[3] == "<";
}

}  // namespace

bool is_parameter_of(token function, token name) {
  return !function.empty() && begins(name, function) &&
         begins(name.substr(function.size()), "_param_");
}

invariants::invariants(token function, const std::vector<statement>& code) : function_(function) {
  bool at_top = true;
  for (const statement& step : code) {
    at_top = at_top && begins(step.opcode(), ".");
    if (at_top && declares_numbered_registers(step)) {
      types_.emplace(step.all[2], step.all[1]);
      covered_.insert(&step);
    } else if (begins(step.opcode(), ".reg") || begins(step.opcode(), ".param")) {
      declared_.insert(step.all.begin(), step.all.end());
    } else {
      note_writes(step);
    }
  }
  for (const statement& step : code) {
    const auto writer = writers_.find(step.body[1]);
    if (writer != writers_.end() && writer->second == &step &&
        work_out(step.body[1], 0) != nullptr) {
      covered_.insert(&step);
    }
  }
}

token invariants::type_of(token name) const {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  const auto found = digits < name.size() ? types_.find(name.substr(0, digits)) : types_.end();
  return found == types_.end() ? token() : found->second;
}

const invariants::value* invariants::value_of(token name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? nullptr : found->second;
}

// An instruction writes only the registers of its first operand, unless that is an address.
void invariants::note_writes(const statement& step) {
  int depth = 0;
  bool in_first_operand = step.body[1] != "[";
  for (const token word : step.body) {
    const char mark = word.front();
    depth +=
        static_cast<int>(mark == '{' || mark == '(') - static_cast<int>(mark == '}' || mark == ')');
    in_first_operand = in_first_operand && (depth > 0 || mark != ',');
    if (in_first_operand && mark == '%') {
      const auto [entry, is_new] = writers_.emplace(stem(word), &step);
      entry->second = is_new ? &step : nullptr;
    }
    if (mark != '%' && is_parameter_of(function_, word) && !begins(step.opcode(), "ld.param")) {
      writable_parameters_.insert(word);
    }
  }
}

const invariants::value* invariants::work_out(token name, int depth) {
  if (const auto [known, is_new] = values_.emplace(name, nullptr); !is_new) {
    return known->second;
  }
  const auto writer = writers_.find(name);
  const statement* step = writer == writers_.end() ? nullptr : writer->second;
  if (step == nullptr || type_of(name).empty() || depth == longest_chain || step->is_guarded() ||
      step->body[1] != name || step->body[2] != "," || !is_pure(step->opcode())) {
    return nullptr;
  }
  const value made{step->opcode(), {step->body.begin() + 3, step->body.end()}};
  std::string recipe(made.opcode);
  for (const token operand : made.operands) {
    recipe += ' ';
    if (!type_of(operand).empty()) {
      const value* part = work_out(operand, depth + 1);
      if (part == nullptr) {
        return nullptr;
      }
      recipe += '#' + std::to_string(reinterpret_cast<std::uintptr_t>(part));
    } else if (is_fixed(operand, *step)) {
      recipe += operand;
    } else {
      return nullptr;
    }
  }
  return values_[name] = &by_recipe_.emplace(recipe, made).first->second;
}

bool invariants::is_fixed(token operand, const statement& step) const {
  if (begins(step.opcode(), "ld.param")) {
    return is_parameter_of(function_, step.body[4]) && writable_parameters_.count(operand) == 0;
  }
  if (operand.front() == '%') {
    return operand == "%SP" ||
           is_among(stem(operand), {"%tid", "%ntid", "%ctaid", "%nctaid", "%laneid"});
  }
  // Any other name is an address, unless inline assembly declared it.
  return !is_name(operand) || declared_.count(stem(operand)) == 0;
}

}  // namespace smfit::ptx
