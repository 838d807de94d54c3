#include "ptx/canonical.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "common/digest.hpp"
#include "ptx/invariants.hpp"

namespace smfit::ptx {
namespace {

bool is_decimal(char letter) { return letter >= '0' && letter <= '9'; }

// Whether the name holds a number that counts through the whole file.
bool is_numbered_by_compiler(token name) {
  return begins(name, "$L__") || begins(name, "__local_depot") || begins(name, "prototype_") ||
         begins(name, "$L_brx_");
}

// The stores that fill the parameters of calls to traps.
std::unordered_set<const statement*> arguments_of_traps(const std::vector<statement>& code,
                                                        effects& known) {
  std::unordered_set<const statement*> stores;
  for (std::size_t call = 0; call < code.size(); ++call) {
    if (!known.calls_a_trap(code[call])) {
      continue;
    }
    const token_run passed = code[call].body;
    for (std::size_t after = call; after > 0 && code[after - 1].opcode() != "{"; --after) {
      const statement& line = code[after - 1];
      if (begins(line.opcode(), "st.param") &&
          std::find(passed.begin(), passed.end(), line.body[2]) != passed.end()) {
        stores.insert(&line);
      }
    }
  }
  return stores;
}

class canonical_writer {
 public:
  explicit canonical_writer(const module& file) : file_(file) {}

  void write_head(const symbol& subject) {
    own_name_ = subject.name;
    const bool name_counts = subject.kind == symbol_kind::variable
                                 ? !is_literal(subject)
                                 : subject.kind == symbol_kind::kernel || !subject.code;
    text_.add(name_counts ? stable_name(subject.name) : "");
    write(subject.head);
  }

  void write_code(const symbol& function, const std::vector<statement>& code, effects& known) {
    const invariants values(function.name, code);
    const std::unordered_set<const statement*> ignored = arguments_of_traps(code, known);
    values_ = &values;
    for (const statement& step : code) {
      if (!values.stands_for(step) && ignored.count(&step) == 0) {
        write(step.all);
      }
    }
    values_ = nullptr;
  }

  void write(token_run words) {
    for (const token word : words) {
      if (is_name(word)) {
        write_name(word);
      } else {
        text_.add(word);
      }
    }
    text_.add(";");
  }

  canonical_form result() const { return {text_.text(), references_}; }

 private:
  void write_name(token word) {
    if (values_ != nullptr && word.front() == '%' && !values_->type_of(stem(word)).empty()) {
      write_register(stem(word));
      text_.add(word.substr(stem(word).size()));
    } else if (word == own_name_ || is_parameter_of(own_name_, word)) {
      text_.add("#own").add(word.substr(own_name_.size()));
    } else if (is_numbered_by_compiler(word)) {
      write_number("#local", locals_, word);
    } else if (const symbol* other = word.front() == '%' ? nullptr : file_.find(word)) {
      if (write_number("#symbol", symbols_, word)) {
        references_.push_back(other);
      }
    } else if (word.front() == '_') {
      text_.add(stable_name(word));
    } else {
      text_.add(word);
    }
  }

  void write_register(token name) {
    text_.add(values_->type_of(name));
    const invariants::value* fixed = values_->value_of(name);
    if (fixed == nullptr) {
      write_number("#register", locals_, name);
    } else if (write_number("#value", written_values_, fixed)) {
      text_.add(fixed->opcode);
      write(fixed->operands);
    }
  }

  // True the first time.
  template <class Key>
  bool write_number(token kind, std::unordered_map<Key, std::size_t>& numbers, const Key& key) {
    const auto [entry, is_new] = numbers.emplace(key, numbers.size());
    text_.add(kind).add(std::to_string(entry->second));
    return is_new;
  }

  const module& file_;
  token own_name_;
  const invariants* values_ = nullptr;
  cli::digest text_;
  std::unordered_map<token, std::size_t> locals_;
  std::unordered_map<token, std::size_t> symbols_;
  std::unordered_map<const invariants::value*, std::size_t> written_values_;
  std::vector<const symbol*> references_;
};

// The number whose digits are name[first, past).
std::size_t number_in(const std::string& name, std::size_t first, std::size_t past) {
  return first == past || past - first > 4 ? 0 : std::stoul(name.substr(first, past - first));
}

}  // namespace

canonical_form canonical_form_of(const symbol& subject, const module& file, effects& known) {
  canonical_writer writer(file);
  writer.write_head(subject);
  if (subject.code) {
    writer.write_code(subject, *subject.code, known);
  }
  return writer.result();
}

canonical_form canonical_form_of(token_run directive, const module& file) {
  canonical_writer writer(file);
  writer.write(directive);
  return writer.result();
}

// The id comes with its length: _ZN29_INTERNAL_<id>..., _ZN29_GLOBAL__N_<id>... and, under RDC,
// __nv_static_20_<id>...
std::string stable_name(token name) {
  std::string text(name);
  constexpr token rdc_prefix = "__nv_static_";
  if (begins(text, rdc_prefix)) {
    const std::size_t past = std::min(text.find('_', rdc_prefix.size()), text.size());
    if (std::all_of(&text[rdc_prefix.size()], &text[past], is_decimal)) {
      text.erase(0, past + 1 + number_in(text, rdc_prefix.size(), past));
      text.erase(0, text.rfind('_', 0) == 0 ? 1 : 0);
    }
  }
  for (const token mark : {"_INTERNAL_", "_GLOBAL__N_"}) {
    for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos; at += mark.size()) {
      std::size_t first = at;
      while (first > 0 && is_decimal(text[first - 1])) {
        --first;
      }
      const std::size_t length = number_in(text, first, at);
      if (length > mark.size() && at + length <= text.size()) {
        const std::string size = std::to_string(mark.size());
        text.replace(first, at + length - first, size + std::string(mark));
        at = first + size.size();
      }
    }
  }
  return text;
}

bool is_literal(const symbol& variable) {
  const token name = variable.name;
  const bool is_temporary = begins(name, "__T") && name.size() > 3 && is_decimal(name[3]);
  return variable.kind == symbol_kind::variable && !variable.says(".extern") &&
         (begins(name, "$str") || begins(name, "__const_$") || begins(name, "__const$") ||
          begins(name, "__unnamed_") || is_temporary);
}

}  // namespace smfit::ptx
