// A plan file.
#include <cstddef>

#include "check/gate/checks.hpp"
#include "util/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  smfit::check::requirements required;
  try {
    required.plan = smfit::plan_file::read_plan({data, size});
  } catch (const smfit::util::error&) {
    return 0;
  }
  smfit::gate::check_shipment({}, required, {});
  return 0;
}
