#include "compile/wording.hpp"

namespace smfit::compile {

const char* word_for(nvcc::tool kind) {
  constexpr const char* words[] = {"preprocessor", "cudafe++",      "cicc", "ptxas",
                                   "fatbinary",    "host compiler", "nvcc"};
  return words[static_cast<std::size_t>(kind)];
}

const char* word_for(answer result) {
  constexpr const char* words[] = {"hit",         "first compile", "other compiler",
                                   "other flags", "other code",    "moved or evicted",
                                   "in doubt"};
  return words[static_cast<std::size_t>(result)];
}

std::string clause_for(keeps_images reason) {
  constexpr const char* clauses[] = {"", "it is relocatable",
                                     "it holds CUB or Thrust, which read a kernel's ptxVersion",
                                     "it reads a kernel's ptxVersion or binaryVersion"};
  return clauses[static_cast<std::size_t>(reason)];
}

std::string obstacle_in(const program::identity& pass) {
  using cause = program::doubt::cause;
  if (!pass.doubt) {
    const std::string& function = pass.lowered_function;
    return function.empty() ? "" : function + ", whose code may depend on the architecture";
  }
  const std::string& name = pass.doubt->name;
  switch (pass.doubt->why) {
    case cause::attribute_value:
      return "the attribute " + name + " with a name in its argument";
    case cause::unknown_pragma:
      return "the pragma " + name;
    case cause::wide_integer:
      return "the type " + name;
    case cause::wide_decltype:
      return "a decltype of " + name + ", which may have 128 bits";
    case cause::nan_constant:
      return "a NaN constant that is not spelled where it is used";
    default:
      return "the option " + name;
  }
}

}  // namespace smfit::compile
