// A plan file.
#include <cstddef>

#include "check/checks.hpp"
#include "util/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  smfit::check::requirements required;
  try {
    required.plan = smfit::plan_file::read_plan({data, size});
  } catch (const smfit::util::error&) {
    return 0;
  }
  smfit::check::check({}, required, {});
  return 0;
}
