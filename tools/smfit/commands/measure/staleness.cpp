#include "commands/measure/staleness.hpp"

#include <algorithm>

#include "commands/measure/survey.hpp"

namespace smfit::measure {
namespace {

struct replacement {
  image own;
  image stand_in;
};

// Those that concern this build's images.
std::vector<replacement> replacements_in_use(const record& stored, const source& file) {
  std::vector<replacement> all;
  for (std::size_t at = 0; at < stored.images.size(); ++at) {
    const image& own = stored.images[at];
    for (const image& stand_in : {stored.merged[at], stored.pruned[at]}) {
      if (stand_in != own && std::binary_search(file.images.begin(), file.images.end(), own)) {
        all.push_back({own, stand_in});
      }
    }
  }
  return all;
}

std::vector<problem> compare_again(const record& stored, const std::vector<replacement>& in_use,
                                   probe& asked) {
  std::vector<problem> problems;
  cub_use cub = cub_use::none;
  for (const auto& [own, stand_in] : in_use) {
    const ptx::program& code = asked.program(own.source);
    cub = std::max(cub, cub_use_in(code));
    if (!problems.empty() && problems.back().gpu == own.arch.gpu) {
      continue;
    }
    if (const auto found = ptx::first_difference(code, asked.program(stand_in.source))) {
      problems.push_back({own.arch.gpu, found,
                          to_string(own.arch.gpu) + " gets the " + to_string(stand_in.source) +
                              " pass in place of the " + to_string(own.source) +
                              " pass, and they now differ",
                          ""});
    }
  }
  if (cub == cub_use::own_namespace || (cub != cub_use::none && !stored.has_cub)) {
    problems.push_back({{}, {}, "its use of CUB has changed since it was measured", ""});
  }
  return problems;
}

}  // namespace

verdict check_against(const measured_file& measured, const source& file, probe& asked) {
  const record* stored = measured.find(file);
  if (stored == nullptr) {
    return {verdict::basis::not_covered, {}};
  }
  const std::vector<replacement> in_use = replacements_in_use(*stored, file);
  if (in_use.empty() || file.is_relocatable) {
    return {};
  }
  try {
    if (stored->images == file.images &&
        asked.inputs(stored->passes_relied_on()) == stored->inputs) {
      return {verdict::basis::unchanged, {}};
    }
    return {verdict::basis::compared, compare_again(*stored, in_use, asked)};
  } catch (const compile_failure& failure) {
    return {verdict::basis::compared,
            {{{}, {}, "it does not compile, so it cannot be checked", failure.what()}}};
  }
}

}  // namespace smfit::measure
