#include "formats/ptx/idle.hpp"

#include <set>
#include <utility>
#include <vector>

#include "formats/ptx/text.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"
#include "util/tokens.hpp"

namespace smfit::ptx {
namespace {

using token = std::string_view;

// A statement is an instruction, or a label whose opcode is ":".
struct statement {
  token opcode;
  std::string_view operands;
  bool is_guarded = false;

  token operation() const { return opcode.substr(0, opcode.find('.')); }
};

// Takes a function's name, which is the first outside the parentheses of results and attributes.
token take_name(std::string_view& text) {
  for (int depth = 0; !text.empty();) {
    const token word = util::take_token(text, word_marks);
    depth += static_cast<int>(word == "(") - static_cast<int>(word == ")");
    if (depth == 0 && !word.empty() && word[0] != '.' &&
        util::is_word_letter(word[0], word_marks)) {
      return word;
    }
  }
  return {};
}

// Takes the statements up to the brace that closes a function, and leaves out the declarations.
std::vector<statement> take_body(std::string_view& text) {
  std::vector<statement> code;
  bool is_guarded = false;
  for (int depth = 1; depth > 0 && !text.empty();) {
    const token word = util::take_token(text, word_marks);
    if (word == "{" || word == "}") {
      depth += word == "{" ? 1 : -1;
    } else if (word == "@") {
      take_word(text);
      is_guarded = true;
    } else if (starts_with(word, ".")) {
      util::take_until(text, word == ".loc" ? '\n' : ';');
    } else if (!starts_with(text, "::") && detail::remove_prefix(text, ":")) {
      code.push_back({":", word});
    } else if (word != ";") {
      code.push_back({word, util::take_until(text, ';'), std::exchange(is_guarded, false)});
    }
  }
  return code;
}

bool only_computes(const statement& step) {
  static const std::vector<token> operations = util::parts_of(
      ": add and bra cvt cvta div exit ld mad mov mul not or rem ret selp setp shl shr sub trap "
      "xor",
      " ");
  const token operation = step.operation();
  return util::contains(operations, operation) || starts_with(step.opcode, "st.param") ||
         starts_with(step.opcode, "st.local") ||
         (operation == "st" && util::contains(step.operands, "[%SP"));
}

// These are the effects of a statement or a function. The defaults are those of an unknown one.
struct effects {
  bool always_traps = false;
  bool does_nothing = false;
  bool may_end_the_thread = true;
};

class effect_finder {
 public:
  std::map<token, std::vector<statement>> bodies;

  // A function that calls itself is unknown to that call.
  effects of(token name) {
    if (const auto body = bodies.find(name);
        known_.try_emplace(name).second && body != bodies.end()) {
      const effects result = follow(body->second);
      known_[name] = result;
    }
    return known_[name];
  }

 private:
  // Follows every path at once, from the top down. A jump upwards may be a loop that never traps.
  effects follow(const std::vector<statement>& code) {
    effects result{true, true, false};
    std::set<token> passed_labels;
    std::set<token> jump_targets;
    bool is_reached = true;
    for (const statement& step : code) {
      const token operation = step.operation();
      std::string_view operands = step.operands;
      const effects of_step =
          operation == "call"
              ? of(take_name(operands))
              : effects{operation == "trap", only_computes(step), operation == "exit"};
      result.does_nothing &= of_step.does_nothing;
      result.may_end_the_thread |= of_step.may_end_the_thread;
      if (operation == ":") {
        passed_labels.insert(operands);
        is_reached |= jump_targets.count(operands) > 0;
      } else if (is_reached && operation == "bra") {
        result.always_traps &=
            passed_labels.count(*jump_targets.insert(take_word(operands)).first) == 0;
        is_reached = step.is_guarded;
      } else if (is_reached) {
        result.always_traps &=
            operation != "ret" && operation != "brx" && !of_step.may_end_the_thread;
        is_reached = step.is_guarded || !of_step.always_traps;
      }
    }
    result.always_traps &= !is_reached;
    return result.always_traps ? effects{true, true, false} : result;
  }

  std::map<token, effects> known_{{"__assertfail", {true, true, false}},
                                  {"vprintf", {false, false, false}}};
};

}  // namespace

std::map<std::string_view, bool> idleness_of_kernels(std::string_view text) {
  effect_finder finder;
  std::map<token, bool> kernels;
  while (!text.empty()) {
    const token kind = take_word(text);
    if (kind != ".entry" && kind != ".func") {
      continue;
    }
    const token name = take_name(text);
    // A prototype ends in a semicolon, and so does a pragma before a body.
    token word;
    for (token previous;
         !text.empty() && word != "{" && (word != ";" || starts_with(previous, "\""));) {
      previous = std::exchange(word, util::take_token(text, word_marks));
    }
    if (word == "{") {
      finder.bodies[name] = take_body(text);
    }
    if (word == "{" && kind == ".entry") {
      kernels[name] = false;
    }
  }
  for (auto& [name, is_idle] : kernels) {
    is_idle = finder.of(name).does_nothing;
  }
  return kernels;
}

}  // namespace smfit::ptx
