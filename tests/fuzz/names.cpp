// Text: a kernel's symbol, or a list of GPUs.
#include "formats/binary/names.hpp"

#include <cstddef>
#include <cstdlib>
#include <string>
#include <string_view>

#include "formats/binary/demangle.hpp"
#include "smfit/arch.hpp"
#include "util/json.hpp"
#include "util/text.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace smfit;
  const std::string_view text(data, size);
  binary::names_of_kernel(text);
  const std::string shown = util::printable(binary::demangle(text));
  if (util::printable(shown) != shown || shown.find_first_of("\n\r\x1b") != std::string::npos) {
    std::abort();
  }
  if (util::json::parse(util::json_string(shown)).string() != shown) {
    std::abort();
  }
  const parsed_images list = parse_images(text);
  if (list && parse_images(to_string(list.images)).images != list.images) {
    std::abort();
  }
  return 0;
}
