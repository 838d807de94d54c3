// A policy, with its patterns held against its own text.
#include <cstddef>
#include <string>

#include "check/policy/patterns.hpp"
#include "check/policy/policy.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace smfit;
  const std::string text(data, size);
  try {
    for (const policy::rule& each : policy::parse_policy(text, "input").rules) {
      policy::matches_file(each.files, text);
      each.is_for_kernel(text);
      policy::patterns_that_tell(each.kernels, {each.files});
    }
  } catch (const util::error&) {
    return 0;
  }
  return 0;
}
