// PTX, as smfit measure reads it.
#include <cstddef>

#include "common/command.hpp"
#include "ptx/program.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    smfit::ptx::read_program({data, size}).digest();
    smfit::ptx::kernels_with_every_instruction({data, size});
  } catch (const smfit::cli::error&) {
    return 0;
  }
  return 0;
}
