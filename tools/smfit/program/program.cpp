#include "program/program.hpp"

#include <algorithm>

#include "program/attributes.hpp"
#include "program/constants.hpp"
#include "program/lowering.hpp"
#include "program/traps.hpp"
#include "program/witness.hpp"
#include "util/digest.hpp"

namespace smfit::program {

identity identity_of(const evidence& pass, purpose use) {
  const std::unordered_set<token> spelled = names_that_look_made_up(pass.source);
  witness code(pass.witness, spelled, pass.module_id);
  const unseen_part attributes = unseen_attributes(pass.source, pass.witness);
  const unseen_part constants = unseen_constants(pass.source, pass.witness, code.declarations());

  identity found;
  found.doubt = attributes.doubt ? attributes.doubt : constants.doubt;
  util::digest unseen;
  unseen.add(attributes.digest).add(constants.digest);
  if (pass.records_lines) {
    found.lines = function_lines(pass.witness, code.declarations());
    unseen.add(found.lines.digest_in(pass.source));
  }
  found.key = util::digest(unseen).add(code.digest()).text();
  if (use == purpose::comparing) {
    found.lowered_function = first_lowered_by_architecture(code);
    blank_printed_numbers(code.declarations());
    const witness stub(pass.stub, spelled, pass.module_id);
    found.key_between_passes = unseen.add(code.digest()).add(stub.digest()).text();
  }
  return found;
}

bool shows_more_than_key(std::string_view ptx, const evidence& pass, const identity& known,
                         const std::string& directory) {
  for (const token name : names_that_look_made_up(ptx)) {
    if (pass.source.find(name) == std::string_view::npos) {
      return true;
    }
  }
  return pass.records_lines && !known.lines.cover(ptx, directory);
}

std::optional<difference> first_difference(const evidence& one, const evidence& other) {
  const std::unordered_set<token> spelled = names_that_look_made_up(one.source);
  witness sides[] = {{one.witness, spelled, one.module_id},
                     {other.witness, spelled, other.module_id}};
  for (witness& side : sides) {
    blank_printed_numbers(side.declarations());
  }
  for (const bool is_kernel : {true, false}) {
    for (const witness& side : sides) {
      for (const auto& [name, code] : side.definitions()) {
        if (!name.empty() && code->has("__global__") == is_kernel &&
            sides[0].digest_from(name) != sides[1].digest_from(name)) {
          return difference{is_kernel, std::string(name)};
        }
      }
    }
  }
  return std::nullopt;
}

}  // namespace smfit::program
