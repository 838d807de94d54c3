#include "formats/ptx/module.hpp"

#include <algorithm>

#include "util/error.hpp"

namespace smfit::ptx {
namespace {

[[noreturn]] void fail_as_cut_short() { throw util::error("the PTX is cut short"); }

const token* closing_brace(const token* open, const token* end) {
  int depth = 0;
  for (const token* at = open; at != end; ++at) {
    if (at->front() == '{') {
      ++depth;
    } else if (at->front() == '}' && --depth == 0) {
      return at;
    }
  }
  fail_as_cut_short();
}

std::vector<statement> statements_of(token_run body) {
  std::vector<statement> code;
  for (const token* first = body.begin(); first != body.end();) {
    const token_run rest(first, body.end());
    const bool is_brace = first->front() == '{' || first->front() == '}';
    const bool has_semicolon = !is_brace && rest[1] != ":";
    const token* last = has_semicolon ? std::find_if(first, body.end(),
                                                     [](token word) { return word.front() == ';'; })
                                      : first + (is_brace ? 1 : 2);
    const std::ptrdiff_t guard = first->front() != '@' ? 0 : rest[1] == "!" ? 3 : 2;
    if (last != first) {
      code.push_back({{first, last}, {first + std::min(guard, last - first), last}});
    }
    first = has_semicolon && last != body.end() ? last + 1 : last;
  }
  return code;
}

// Parameters, results and attributes are in parentheses.
token first_name_outside_parentheses(token_run words) {
  int depth = 0;
  for (const token word : words) {
    depth += static_cast<int>(word == "(") - static_cast<int>(word == ")");
    if (depth == 0 && is_name(word)) {
      return word;
    }
  }
  return {};
}

}  // namespace

token statement::callee() const {
  return stem(opcode()) == "call" ? first_name_outside_parentheses({body.begin() + 1, body.end()})
                                  : token();
}

bool symbol::says(token directive) const {
  return std::find(head.begin(), head.end(), directive) != head.end();
}

module::module(std::string_view text) :tokens_(tokens_of(text)) {
  if (text.find(".target") == std::string_view::npos) {
    throw util::error("the compiler's output is not PTX");
  }
  for (const token* at = tokens_.data(); at != tokens_.data() + tokens_.size();) {
    at = read_declaration(at);
  }
}

const symbol* module::find(token name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &symbols_[found->second];
}

const token* module::read_declaration(const token* first) {
  const token* const end = tokens_.data() + tokens_.size();
  // Sections hold only what a debugger reads.
  if (*first == ".section") {
    return closing_brace(first, end) + 1;
  }
  symbol declared;
  const token* at = first;
  for (; at != end; ++at) {
    if (*at == ".entry" || *at == ".func") {
      declared.kind = *at == ".entry" ? symbol_kind::kernel : symbol_kind::function;
    }
    const bool has_code = declared.kind != symbol_kind::variable;
    const bool ends_pragma = has_code && at != first && at[-1].front() == '"';
    if ((*at == ";" && !ends_pragma) || (*at == "{" && has_code)) {
      break;
    }
  }
  if (at == end) {
    fail_as_cut_short();
  }
  declared.head = {first, at};
  declared.name = first_name_outside_parentheses(declared.head);
  if (*at == "{") {
    const token* const open = at;
    at = closing_brace(open, end);
    declared.code = statements_of({open + 1, at});
  }
  const char* const start = &first->front();
  declared.text = {start, static_cast<std::size_t>(&at->front() + 1 - start)};
  if (!declared.name.empty() && *first != ".alias") {
    add(std::move(declared));
  }
  return at + 1;
}

// A definition takes the place of the prototype before it.
void module::add(symbol declared) {
  const auto [entry, is_new] = by_name_.emplace(declared.name, symbols_.size());
  if (is_new) {
    symbols_.push_back(std::move(declared));
  } else if (declared.code ||
             (declared.kind == symbol_kind::variable && !declared.says(".extern"))) {
    symbols_[entry->second] = std::move(declared);
  }
}

}  // namespace smfit::ptx
