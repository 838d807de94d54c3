// A plan file.
#include <cstddef>

#include "common/command.hpp"
#include "judgement/checks.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  smfit::judgement::requirements wanted;
  try {
    wanted.plan = smfit::plan_file::read_plan({data, size});
  } catch (const smfit::cli::error&) {
    return 0;
  }
  smfit::judgement::results found;
  check(found, wanted);
  return 0;
}
