#include "formats/binary/names.hpp"

#include <algorithm>
#include <charconv>
#include <functional>

#include "formats/binary/bytes.hpp"

namespace smfit::binary {
namespace {

bool is_decimal(char letter) { return letter >= '0' && letter <= '9'; }

std::size_t number_in(const std::string& text, std::size_t first, std::size_t past) {
  std::uint16_t number = 0;
  std::from_chars(text.data() + first, text.data() + past, number);
  return number;
}

}  // namespace

// The id comes with its length: _ZN29_INTERNAL_<id>..., _ZN29_GLOBAL__N_<id>... and, under RDC,
// __nv_static_20_<id>...
std::string stable_name(std::string_view name) {
  std::string text(name);
  constexpr std::string_view rdc_prefix = "__nv_static_";
  if (starts_with(text, rdc_prefix)) {
    const std::size_t past = std::min(text.find('_', rdc_prefix.size()), text.size());
    if (std::all_of(&text[rdc_prefix.size()], &text[past], is_decimal)) {
      text.erase(0, past + 1 + number_in(text, rdc_prefix.size(), past));
      text.erase(0, text.rfind('_', 0) == 0 ? 1 : 0);
    }
  }
  for (const std::string_view mark : {"_INTERNAL_", "_GLOBAL__N_"}) {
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

std::string kernel_key(std::string_view name) {
  std::string text = stable_name(name);
  if (text.find("3cub") == std::string::npos && text.find("6thrust") == std::string::npos) {
    return text;
  }
  for (const std::string_view mark : {"CUB_", "THRUST_", "_V_", "smfit_"}) {
    for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos;) {
      std::size_t first = at;
      while (first > 0 && is_decimal(text[first - 1])) {
        --first;
      }
      const std::size_t length = number_in(text, first, at);
      if (length > mark.size() && at + length <= text.size()) {
        text.erase(first, at + length - first);
        at = first;
      } else {
        ++at;
      }
    }
  }
  // A reference to an earlier part counts the namespaces before it.
  std::string key;
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::size_t end = at + 1;
    while (text[at] == 'S' && end < at + 3 &&
           (is_decimal(text[end]) || (text[end] >= 'A' && text[end] <= 'Z'))) {
      ++end;
    }
    if (text[at] == 'S' && text[end] == '_') {
      at = end;
    } else {
      key += text[at];
    }
  }
  return key;
}

bool is_helper_kernel(std::string_view name) {
  constexpr auto none = std::string_view::npos;
  return name.find("11EmptyKernel") != none || name.find("::EmptyKernel<") != none;
}

void put_helpers_last(std::vector<std::string>& names) {
  std::stable_partition(names.begin(), names.end(), std::not_fn(is_helper_kernel));
}

}  // namespace smfit::binary
