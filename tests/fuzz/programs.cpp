// All that smfit compile reads: a witness, PTX, nvcc's dry run, and a measured file.
#include <cstddef>
#include <string_view>

#include "compile/measured_file.hpp"
#include "formats/ptx/idle.hpp"
#include "nvcc/recipe.hpp"
#include "program/program.hpp"
#include "util/error.hpp"

namespace {

template <class Read>
void attempt(const Read& read) {
  try {
    read();
  } catch (const smfit::util::error&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace smfit;
  const std::string_view text(data, size);
  const std::string_view half = text.substr(0, size / 2);
  const program::evidence pass{text, half.substr(0, size / 8), half, "id", size % 2 == 0};
  program::shows_more_than_key(half, pass, program::identity_of(pass, program::purpose::comparing),
                               "/");
  program::digests_of(text);
  program::first_difference({text, "", ""}, {half, "", ""});
  ptx::idleness_of_kernels(text);
  attempt([text] { nvcc::read_recipe(text, "k"); });
  attempt([text] { compile::measured_file_text(compile::parse_measured_file(text).entries); });
  return 0;
}
