#include "program/attributes.hpp"

#include <algorithm>
#include <numeric>

#include "program/wide_names.hpp"
#include "util/digest.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::program {
namespace {

// test_attributes.py has a case for each of the first group.
const name_set& known_attributes() {
  static const name_set names(
      "aligned always_inline cold const constant device flatten global hot host managed "
      "may_alias no_unique_address noinline nonnull noreturn nothrow nv_pure packed pure shared "
      "used visibility weak "
      // These give a name or a type, or are for warnings or the host's own compiler.
      "abi_tag access alloc_size artificial constructor cudart_builtin deprecated "
      "destructor device_builtin device_builtin_surface_type device_builtin_texture_type "
      "externally_visible fallthrough format format_arg gnu_inline leaf malloc maybe_unused "
      "nodiscard returns_twice target unused vector_size warn_unused_result");
  return names;
}

// The witness leaves out the arguments of these attributes of CUDA's.
bool is_for_a_device_function(token name) {
  static const name_set names("block_size cluster_dims launch_bounds local_maxnreg maxnreg");
  return names.has(name);
}

// The witness shows these pragmas, or they are for warnings or the host's own compiler.
bool is_known_pragma(token name) {
  static const name_set names(
      "diag_default diag_suppress diagnostic endregion hd_warning_disable message nounroll "
      "nv_diag_default nv_diag_error nv_diag_once nv_diag_remark nv_diag_suppress nv_diag_warning "
      "nv_diagnostic nv_exec_check_disable omp once pack poison pop_macro push_macro region "
      "system_header unroll visibility warning");
  return names.has(name);
}

token without_underscores(token word) {
  word.remove_prefix(std::min(word.find_first_not_of('_'), word.size()));
  return word.substr(0, word.find_last_not_of('_') + 1);
}

// Counts the commas between an attribute's arguments. Those in `f<A, B>::n` and `f<A, B>()` are a
// template's. Any other `<` may be a comparison, so the count is never too low.
std::size_t commas_between(const std::vector<token>& arguments) {
  std::string text;
  for (const token word : arguments) {
    text += word[0] == '"' || word[0] == '\'' ? "0" : word;
  }
  std::vector<std::size_t> commas{0};
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const token rest = token(text).substr(std::min(text.find_first_not_of('>', at), text.size()));
    depth += nesting(token(text).substr(at));
    if (depth != 0) {
      continue;
    }
    if (text[at] == '<') {
      commas.push_back(0);
    } else if (text[at] == ',') {
      ++commas.back();
    } else if (text[at] == '?' && commas.size() > 1) {
      return text.size();
    } else if (text[at] == '>' && commas.size() > 1 &&
               (rest.empty() || rest.find_first_of(",{") == 0 || starts_with(rest, "::") ||
                starts_with(rest, "()"))) {
      commas.pop_back();
    }
  }
  return std::accumulate(commas.begin(), commas.end(), std::size_t{0});
}

struct attribute {
  token name;
  std::vector<token> arguments;

  // The witness has the first two launch bounds, and not the size of a cluster.
  bool is_unseen() const {
    return name == "launch_bounds" ? commas_between(arguments) > 1
                                   : !name.empty() && !known_attributes().has(name);
  }
};

// Reads the source as a row of whole declarations within namespaces. Where it misjudges an end, it
// only takes more or less text around an attribute.
class attribute_reader {
 public:
  attribute_reader(std::string_view source, std::string_view witness)
      : source_(source), witness_(witness) {}

  unseen_part read() {
    for (token word, previous; !(word = next()).empty(); previous = word) {
      if (word[0] == '{') {
        blocks_.push_back(!(is_name(previous) || starts_with(previous, "\"")) ||
                          previous == "else");
      } else if (word[0] == '}' && !blocks_.empty()) {
        blocks_.pop_back();
      }
      if (word[0] == '#') {
        take_pragma(tokens_of(word.substr(1)));
      } else if (starts_with(word, "__attribute")) {
        take_attributes(0);
      } else if (is_wide_integer(word)) {
        take_wide_integer(word);
      } else if (word[0] == '[' && previous == "[") {
        --depth_;
        take_attributes(2);
        word = "]";
      } else if (depth_ == 0) {
        take_outer(word, previous);
      } else if (depth_ += nesting(word); depth_ == 0 && word[0] == '}' && is_in_function_) {
        end_declaration();
      }
    }
    end_declaration();
    if (has_wide_integer_ && !doubt_ && util::contains(witness_, "long long")) {
      if (const token name = wide_name_in_a_decltype(source_); !name.empty()) {
        doubt_ = doubt{doubt::cause::wide_decltype, std::string(name)};
      }
    }
    return {digest_.text(), doubt_};
  }

 private:
  token next() {
    token word = next_token(source_, at_);
    for (; is_line_marker(word); word = next_token(source_, at_)) {
      marker_ = word;
    }
    return word;
  }

  void take_outer(token word, token previous) {
    if (word == "namespace") {
      opens_namespace_ = true;
    } else if (word == "{" && (opens_namespace_ || starts_with(previous, "\""))) {
      namespaces_.push_back(end_declaration());
    } else if (word == "}" || word == ";") {
      end_declaration();
      namespaces_.resize(namespaces_.size() - (word == "}" && !namespaces_.empty() ? 1 : 0));
    } else if (nesting(word) > 0) {
      is_in_function_ = previous == ")" || previous == "const" || previous == "noexcept";
      depth_ = 1;
    }
  }

  std::string_view end_declaration() {
    const std::string_view text = source_.substr(start_, at_ - start_);
    if (has_unseen_) {
      namespaces_.push_back(text);
      for (const std::string_view part : namespaces_) {
        for (const token word : tokens_of(part)) {
          digest_.add(word);
        }
      }
      namespaces_.pop_back();
    }
    if (doubt_if_used_ && may_be_in_witness(text)) {
      doubt_ = doubt_if_used_;
    }
    start_ = at_;
    has_unseen_ = opens_namespace_ = false;
    doubt_if_used_.reset();
    return text;
  }

  // A function of a library's that the source never uses raises no doubt. Its name is one of those
  // before a bracket, and is part of its mangled name.
  bool may_be_in_witness(std::string_view text) const {
    const std::vector<token> tokens = tokens_of(text);
    bool has_any = false;
    int depth = 0;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
      depth += nesting(tokens[at]);
      const token word = tokens[at];
      if (depth == 0 && (word == "struct" || word == "class" || word == "union") &&
          !starts_with(tokens[at - (at > 0 ? 1 : 0)], "<") &&
          tokens[at - (at > 0 ? 1 : 0)] != ",") {
        return true;
      }
      if (depth == 0 && is_name(word) && tokens[at + 1].find_first_of("(<") == 0 &&
          word != "__attribute__" && word != "template") {
        if (word == "operator" || util::contains(witness_, word)) {
          return true;
        }
        has_any = true;
      }
    }
    return !has_any;
  }

  // `depth` counts the brackets of the list that have been read.
  void take_attributes(int depth) {
    std::vector<attribute> attributes(1);
    do {
      const token word = next();
      const int before = depth;
      depth += nesting(word);
      if (word.empty()) {
        break;
      }
      if (depth == 2 && word == ",") {
        attributes.emplace_back();
      } else if (depth == 2 && is_name(word)) {
        attributes.back().name = without_underscores(word);
      } else if (std::min(before, depth) > 2) {
        attributes.back().arguments.push_back(word);
      }
    } while (depth > 0);
    for (const attribute& listed : attributes) {
      if (listed.name == "mode") {
        take_wide_integer("that has the attribute mode");
      } else if (listed.is_unseen()) {
        take_unseen(listed);
      }
    }
  }

  // The standard library has attributes such as assume(n > 0), whose names no project changes.
  void take_unseen(const attribute& unseen) {
    has_unseen_ = true;
    if (util::any_of(unseen.arguments, is_name) &&
        (is_for_a_device_function(unseen.name) || !is_in_system_header())) {
      doubt_if_used_ = doubt{doubt::cause::attribute_value, std::string(unseen.name)};
    }
  }

  // The witness tells such a type by the name of a typedef or a member, and by a function's mangled
  // name. That is how libraries choose it too. What it cannot tell is a use in a statement.
  void take_wide_integer(token name) {
    if (is_in_system_header()) {
      return;
    }
    has_unseen_ = has_wide_integer_ = true;
    std::size_t ahead = at_;
    const token after = next_token(source_, ahead);
    const token end = is_name(after) ? next_token(source_, ahead) : token();
    const bool is_named = after == ";" || end.find_first_of(";,()") == 0;
    if ((!is_named || (!blocks_.empty() && blocks_.back())) &&
        util::contains(witness_, "long long")) {
      doubt_if_used_ = doubt{doubt::cause::wide_integer, std::string(name)};
    }
  }

  bool is_in_system_header() const { return marker_.find('3', marker_.rfind('"')) != token::npos; }

  void take_pragma(const std::vector<token>& words) {
    if (words.size() < 2 || words[0] != "pragma") {
      return;
    }
    if (words[1] == "GCC" || words[1] == "clang" || words[1] == "STDC") {
      has_unseen_ |= words.size() > 2 && !is_known_pragma(words[2]);
    } else if (!is_known_pragma(words[1])) {
      doubt_ = doubt{doubt::cause::unknown_pragma, std::string(words[1])};
    }
  }

  std::string_view source_;
  std::string_view witness_;
  std::size_t at_ = 0;
  token marker_;
  std::vector<std::string_view> namespaces_;
  // Each open brace has whether it may hold statements that a template chooses among.
  std::vector<bool> blocks_;
  bool has_wide_integer_ = false;
  util::digest digest_;
  std::optional<doubt> doubt_;
  // The rest describes the declaration that is being read.
  std::size_t start_ = 0;
  int depth_ = 0;
  bool opens_namespace_ = false;
  bool is_in_function_ = false;
  bool has_unseen_ = false;
  std::optional<doubt> doubt_if_used_;
};

}  // namespace

unseen_part unseen_attributes(std::string_view source, std::string_view witness) {
  return attribute_reader(source, witness).read();
}

}  // namespace smfit::program
