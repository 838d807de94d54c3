#include "formats/binary/demangle.hpp"

#include <charconv>

#include "formats/binary/bytes.hpp"
#include "os/system.hpp"
#include "util/text.hpp"

namespace smfit::binary {
namespace {

// Takes "<length><separator><that many characters>" off the text.
bool skip_counted(std::string_view& text, std::size_t separator = 0) {
  std::size_t size = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), size);
  const auto start = static_cast<std::size_t>(end - text.data()) + separator;
  if (failure != std::errc() || start > text.size() || size > text.size() - start) {
    return false;
  }
  text.remove_prefix(start + size);
  return true;
}

// Each reference to an earlier part can double the text, and the demangler has no bound on that.
bool is_safe_to_expand(std::string_view symbol) {
  constexpr std::size_t longest_symbol = 1024;
  constexpr int most_references = 24;
  constexpr int weight_of_pack = 6;
  if (symbol.size() > longest_symbol) {
    return false;
  }
  int references = 0;
  for (std::size_t at = 0; at < symbol.size(); ++at) {
    if (symbol[at] == 'S' || symbol[at] == 'T') {
      const std::size_t end = symbol.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", at);
      references += end != std::string_view::npos && symbol[end] == '_' ? 1 : 0;
    } else if (symbol.substr(at, 2) == "Dp" || symbol.substr(at, 2) == "sp") {
      references += symbol.find('J') < at ? weight_of_pack : 0;
    }
  }
  return references <= most_references;
}

// Returns the qualified name, and takes it off the symbol. It ends before the first template
// argument, so it refers to nothing.
std::string take_qualified_name(std::string_view& rest) {
  const std::string_view symbol = rest;
  const bool nested = starts_with(symbol, "_ZN");
  rest.remove_prefix(nested ? 3 : 2);
  for (bool more = true; more;) {
    rest.remove_prefix(starts_with(rest, "L") ? 1 : 0);
    more = skip_counted(rest) && nested;
  }
  return os::demangled(std::string(symbol.substr(0, symbol.size() - rest.size())) +
                       (nested ? "E" : ""));
}

std::string outline(std::string_view symbol) {
  const std::string name = take_qualified_name(symbol);
  return name.empty() ? name : name + (starts_with(symbol, "I") ? "<...>" : "(...)");
}

}  // namespace

std::string_view without_module_prefix(std::string_view symbol) {
  constexpr std::string_view prefix = "__nv_static_";
  std::string_view rest =
      symbol.substr(starts_with(symbol, prefix) ? prefix.size() : symbol.size());
  return skip_counted(rest, 1) && rest.size() > 1 ? rest.substr(1) : symbol;
}

std::string qualified_name(std::string_view symbol) {
  return starts_with(symbol, "_Z") ? take_qualified_name(symbol) : std::string(symbol);
}

std::string demangle(std::string_view symbol) {
  symbol = without_module_prefix(symbol);
  std::string name;
  if (starts_with(symbol, "_Z")) {
    name = is_safe_to_expand(symbol) ? os::demangled(std::string(symbol)) : "";
    name = name.empty() ? outline(symbol) : name;
  }
  return name.empty() ? std::string(symbol) : name;
}

std::string template_of(std::string_view symbol) {
  const std::string_view plain = without_module_prefix(symbol);
  const std::string name = starts_with(plain, "_Z") ? outline(plain) : "";
  return !name.empty() && name.back() == '>' ? name : demangle(symbol);
}

}  // namespace smfit::binary
