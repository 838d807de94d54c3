#include "formats/binary/names.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "formats/binary/bytes.hpp"
#include "formats/binary/demangle.hpp"
#include "smfit/detail/list_words.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::binary {
namespace {

bool is_decimal(char letter) { return letter >= '0' && letter <= '9'; }

// Cuts each name in a symbol that starts with the mark down to that mark. The name stays, since a
// reference to an earlier part of the symbol counts the names before it.
void shorten_names(std::string& symbol, std::string_view mark) {
  for (std::size_t at = 0; (at = symbol.find(mark, at)) != std::string::npos; at += mark.size()) {
    std::size_t first = at;
    while (first > 0 && is_decimal(symbol[first - 1])) {
      --first;
    }
    const std::size_t length =
        util::leading_number(std::string_view(symbol).substr(first, at - first));
    if (length > mark.size() && at + length <= symbol.size()) {
      const std::string size = std::to_string(mark.size());
      symbol.replace(first, at + length - first, size + std::string(mark));
      at = first + size.size();
    }
  }
}

constexpr std::string_view versioned_namespaces[] = {"CUB_", "THRUST_", "_V_", "smfit_"};

std::string without_versions(std::string name) {
  for (const std::string_view mark : versioned_namespaces) {
    name = util::replaced(name, std::string(mark) + "::", "");
  }
  return util::replaced(name, "_INTERNAL_::", "");
}

std::string without_parameters(const std::string& name) {
  int open = 0;
  for (std::size_t at = name.size(); at-- > 0 && name.back() == ')';) {
    open += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
    if (open == 0) {
      return name.substr(0, at);
    }
  }
  return name;
}

bool comes_before_from_the_end(std::string_view left, std::string_view right) {
  return std::lexicographical_compare(left.rbegin(), left.rend(), right.rbegin(), right.rend());
}

void add_strings(std::vector<std::string_view>& strings, std::string_view bytes) {
  std::size_t start = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (bytes[at] <= ' ' || bytes[at] > '~') {
      if (bytes[at] == '\0' && at > start) {
        strings.push_back(bytes.substr(start, at - start));
      }
      start = at + 1;
    }
  }
}

}  // namespace

// The id comes with its length: _ZN29_INTERNAL_<id>..., _ZN29_GLOBAL__N_<id>... and, under RDC,
// __nv_static_20_<id>...
std::string stable_name(std::string_view symbol) {
  std::string text(without_module_prefix(symbol));
  shorten_names(text, "_INTERNAL_");
  shorten_names(text, "_GLOBAL__N_");
  return text;
}

std::string without_void(const std::string& name) {
  return name.substr(starts_with(name, "void ") ? 5 : 0);
}

kernel_names names_of_kernel(std::string_view symbol) {
  std::string stable = symbol.empty() ? "(unnamed)" : stable_name(symbol);
  if (!starts_with(stable, "_Z")) {
    return {stable, stable, stable, stable};
  }
  if (util::contains(stable, "3cub") || util::contains(stable, "6thrust")) {
    for (const std::string_view mark : versioned_namespaces) {
      shorten_names(stable, mark);
    }
  }
  kernel_names names;
  names.shown = without_void(demangle(symbol));
  names.full = without_versions(stable == symbol ? names.shown : without_void(demangle(stable)));
  names.instance = without_parameters(names.full);
  if (ends_with(names.full, "<...>") || ends_with(names.full, "(...)")) {
    names.instance = names.full = stable;
  }
  names.bare = without_versions(qualified_name(stable));
  names.bare = names.bare.empty() ? names.instance : names.bare;
  return names;
}

bool is_helper_kernel(std::string_view name) {
  return util::contains(name, "11EmptyKernel") || util::contains(name, "::EmptyKernel<");
}

void put_helpers_last(std::vector<std::string>& names) {
  std::stable_partition(names.begin(), names.end(), std::not_fn(is_helper_kernel));
}

bool host_strings::has(std::string_view symbol) {
  if (!by_ending_) {
    std::map<const char*, std::size_t> modules{{file_.bytes.data() + file_.bytes.size(), 0}};
    for (const cuda_module& module : file_.modules) {
      modules[module.bytes.data()] = module.bytes.size();
    }
    std::vector<std::string_view> strings;
    const char* at = file_.bytes.data();
    for (const auto& [start, size] : modules) {
      add_strings(strings, {at, static_cast<std::size_t>(std::max(start, at) - at)});
      at = std::max(at, start + size);
    }
    std::sort(strings.begin(), strings.end(), comes_before_from_the_end);
    by_ending_ = std::move(strings);
  }
  // The linker may let a string be the end of a longer one.
  const auto string =
      std::lower_bound(by_ending_->begin(), by_ending_->end(), symbol, comes_before_from_the_end);
  return string != by_ending_->end() && ends_with(*string, symbol);
}

}  // namespace smfit::binary
