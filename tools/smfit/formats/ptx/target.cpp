#include "formats/ptx/target.hpp"

#include "util/error.hpp"

namespace smfit::ptx {

std::string with_target(std::string text, const std::string& target) {
  constexpr std::string_view directive = "\n.target ";
  const std::size_t at = text.find(directive);
  if (at == std::string::npos) {
    throw util::error("the compiler's output is not PTX");
  }
  const std::size_t start = at + directive.size();
  return text.replace(start, text.find_first_of(", \n", start) - start, target);
}

}  // namespace smfit::ptx
