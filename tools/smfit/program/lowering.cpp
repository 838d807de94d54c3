#include "program/lowering.hpp"

#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::program {
namespace {

const name_set& lowered_alike() {
  static const name_set names(
#include "program/lowered_alike.inc"
  );
  return names;
}

// The front end writes these itself, or they are part of the language.
const name_set& syntax() {
  static const name_set names(
      "__aligned__ __alignof__ __asm __asm__ __attribute__ __copy_param __val_param "
      "__gen_nvvm_memcpy __gen_nvvm_memset __gen_nvvm_memcpy_aligned __gen_nvvm_memset_aligned");
  return names;
}

bool is_special_float(token word) {
  static const name_set types("__float128 _Float128 _Float16 __bf16");
  return types.has(word);
}

bool is_left_to_cicc(const witness& code, token name, token next) {
  if (const declaration* prototype = code.outside_function(name)) {
    // The device runtime is a library, and any other mangled name is a function of another file.
    return !(starts_with(name, "_Z") || starts_with(name, "__cuda")) ||
           prototype->has("__device_builtin__");
  }
  return next == "(" && starts_with(name, "__") && !syntax().has(name) && !code.is_made_up(name);
}

}  // namespace

std::string first_lowered_by_architecture(const witness& code,
                                          const std::vector<token>& reached_names) {
  std::unordered_set<token> settled;
  for (const declaration& definition : code.declarations()) {
    settled.insert(definition[definition.function_name()]);
  }
  if (const token* type = util::first_where(reached_names, is_special_float)) {
    return std::string(*type);
  }
  for (const auto& entry : code.definitions()) {
    const declaration& definition = *entry.second;
    for (std::size_t at = definition.body; at > 0 && at < definition.tokens.size(); ++at) {
      const token name = definition[at];
      if (is_name(name) && settled.insert(name).second && !lowered_alike().has(name) &&
          is_left_to_cicc(code, name, definition[at + 1])) {
        return std::string(name);
      }
    }
  }
  return "";
}

}  // namespace smfit::program
