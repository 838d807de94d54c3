#include "program/program.hpp"

#include "program/attributes.hpp"
#include "program/constants.hpp"
#include "program/lowering.hpp"
#include "program/traps.hpp"
#include "program/witness.hpp"
#include "util/digest.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::program {

identity identity_of(const evidence& pass, purpose use) {
  const std::unordered_set<token> spelled = names_that_look_made_up(pass.source);
  witness code(pass.witness, spelled, pass.module_id);
  const unseen_part attributes = unseen_attributes(pass.source, pass.witness);
  const unseen_part constants = unseen_constants(pass.source, pass.witness, code.declarations());

  identity result;
  result.doubt = attributes.doubt ? attributes.doubt : constants.doubt;
  util::digest unseen;
  unseen.add(attributes.digest).add(constants.digest);
  if (pass.records_lines) {
    result.lines = function_lines(pass.witness, code.declarations());
    unseen.add(result.lines.digest_in(pass.source));
  }
  std::vector<token> reached_names;
  const bool compares = use == purpose::comparing;
  result.key = util::digest(unseen).add(code.digest(compares ? &reached_names : nullptr)).text();
  if (compares) {
    result.lowered_function = first_lowered_by_architecture(code, reached_names);
    blank_printed_numbers(code.declarations());
    const witness stub(pass.stub, spelled, pass.module_id);
    result.key_between_passes = unseen.add(code.digest()).add(stub.digest()).text();
  }
  return result;
}

bool shows_more_than_key(std::string_view ptx, const evidence& pass, const identity& known,
                         const std::string& directory) {
  const auto is_made_up = [&pass](token name) { return !util::contains(pass.source, name); };
  return util::any_of(names_that_look_made_up(ptx), is_made_up) ||
         (pass.records_lines && !known.lines.cover(ptx, directory));
}

std::optional<difference> first_difference(const evidence& first, const evidence& second) {
  const std::unordered_set<token> spelled = names_that_look_made_up(first.source);
  witness sides[] = {{first.witness, spelled, first.module_id},
                     {second.witness, spelled, second.module_id}};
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
