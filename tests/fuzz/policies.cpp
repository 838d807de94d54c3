// A policy, with its patterns held against its own text.
#include <cstddef>
#include <string>

#include "check/policy/rule_finder.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace smfit;
  const std::string text(data, size);
  try {
    const policy::policy rules = policy::parse_policy(text, "input");
    policy::rule_finder finder(rules);
    finder.of_file(text);
    finder.of_kernel({}, text);
  } catch (const util::error&) {
    return 0;
  }
  return 0;
}
