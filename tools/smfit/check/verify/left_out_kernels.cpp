// A shared library links although a function is missing, and then cannot be loaded. The sources of
// a kernel that was left out are not compiled, so their text must tell which functions they define.
#include <map>
#include <set>

#include "check/verify/link.hpp"
#include "formats/binary/demangle.hpp"
#include "util/files.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"
#include "util/tokens.hpp"

namespace smfit::verify {
namespace {

struct source_names {
  std::set<std::string> words;
  // These are the last parts of the names of the functions that are defined or instantiated.
  std::set<std::string> functions;
};

void add_names(source_names& names, const std::string& text) {
  std::vector<std::string_view> tokens;
  for (std::string_view rest = text; !rest.empty();) {
    tokens.push_back(util::take_token(rest));
  }
  const auto token = [&tokens](std::size_t at) { return at < tokens.size() ? tokens[at] : ";"; };
  const auto past_pair = [&](std::size_t at, std::string_view open, std::string_view close) {
    for (int depth = 0; (depth > 0 || token(at) == open) && token(at) != ";";) {
      depth += token(at) == open ? 1 : token(at) == close ? -1 : 0;
      ++at;
    }
    return at;
  };
  bool is_instantiation = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const bool starts_one = tokens[at] == "template" && token(at + 1) != "<" &&
                            token(at - 1) != "extern" && token(at - 1) != "." &&
                            token(at - 1) != ":" && token(at - 1) != ">";
    is_instantiation = starts_one || (is_instantiation && tokens[at] != ";");
    if (tokens[at].empty() || !util::is_word_letter(tokens[at][0])) {
      continue;
    }
    names.words.emplace(tokens[at]);
    const std::size_t parameters = past_pair(at + 1, "<", ">");
    const std::size_t end = past_pair(parameters, "(", ")");
    const std::string_view next = token(end);
    const bool has_body = next == "{" || next == "const" || next == "noexcept" || next == "try" ||
                          (next == "-" && token(end + 1) == ">" && token(at - 1) == "auto");
    if (end > parameters && (has_body || is_instantiation)) {
      names.functions.emplace(tokens[at]);
    }
  }
}

// Returns the symbols that the file needs, and that none of its known libraries has.
std::set<std::string_view> unresolved_symbols(const link& linked) {
  std::set<std::string_view> symbols;
  for (const binary::elf_symbol& symbol : binary::elf_file(linked.bytes()).symbols(SHT_DYNSYM)) {
    // The linker gives a symbol its type once it has seen the definition.
    if (symbol.st_shndx == SHN_UNDEF && symbol.binding() == STB_GLOBAL && symbol.type() == 0) {
      symbols.insert(symbol.name());
    }
  }
  for (const input* library : linked.libraries()) {
    for (const binary::elf_symbol& symbol : binary::elf_file(library->bytes).symbols(SHT_DYNSYM)) {
      if (symbol.st_shndx != SHN_UNDEF) {
        symbols.erase(symbol.name());
      }
    }
  }
  return symbols;
}

}  // namespace

void find_calls_of_left_out_kernels(const link& linked, findings& results) {
  if (!linked.is_linked() || linked.target().left_out.empty()) {
    return;
  }
  const std::set<std::string_view> unresolved = unresolved_symbols(linked);
  for (const plan_file::left_out_kernel& kernel : linked.target().left_out) {
    source_names names;
    for (const std::string& path : kernel.sources) {
      // A generated source is not made for a kernel that is left out.
      add_names(names, util::file_exists(path) ? util::read_file(path) : "");
    }
    // A function of that name in a scope that the sources never name may be another one.
    std::map<blame, std::vector<std::string>> called;
    for (const std::string_view symbol : unresolved) {
      const auto scopes = util::split_at(binary::qualified_name(symbol), ":");
      const auto is_named = [&names](const std::string& word) {
        return names.words.count(word) > 0;
      };
      if (!scopes.empty() && names.functions.count(scopes.back()) > 0) {
        const bool is_sure = util::all_of(scopes, is_named);
        called[is_sure ? blame::own_images : blame::warning].emplace_back(symbol);
      }
    }
    for (const auto& [whose, symbols] : called) {
      const std::string macro = kernel.macro.empty() ? "SMFIT_<TARGET>_HAS_<KERNEL>" : kernel.macro;
      results.push_back(
          {whose,
           {"",
            "host code calls " + first_few(symbols) + ", which kernel " +
                util::in_quotes(kernel.name) +
                (whose == blame::warning ? " seems to define" : " defines") +
                ". That kernel is left out, so the file links and cannot be loaded.",
            "Include the generated header, and guard the call with #if " + macro + '.'}});
    }
  }
}

}  // namespace smfit::verify
