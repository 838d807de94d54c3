// All that smfit compile reads: a witness, PTX, nvcc's dry run, and a measured file.
#include <cstddef>
#include <string_view>

#include "formats/ptx/kernels.hpp"
#include "sharing/measured_file.hpp"
#include "steps/recipe.hpp"
#include "util/error.hpp"
#include "witness/program.hpp"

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
  const auto mode = size % 2 == 0 ? witness::lines::ignored : witness::lines::counted;
  witness::read_program({text, half, half.substr(0, size / 8), mode});
  witness::first_difference({text, "", ""}, {half, "", ""});
  attempt([text] { ptx::has_only_idle_kernels(ptx::sample_of_kernels(text)); });
  attempt([text] { steps::read_recipe(text, "k"); });
  attempt([text] { sharing::measured_file_text(sharing::parse_measured_file(text).entries); });
  return 0;
}
