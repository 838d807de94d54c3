#include "formats/binary/stand_ins.hpp"

#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::binary {
namespace {

constexpr std::string_view start_of_mark = "+smfit";

std::optional<image> one_image(const std::string& word) {
  const std::vector<image> images = parse_images(word).images;
  return !images.empty() && to_string(images.back()) == word ? std::optional(images.back())
                                                             : std::nullopt;
}

}  // namespace

std::string stand_in_mark(const std::vector<image>& asked_for,
                          const std::vector<image>& stand_ins) {
  const auto label = [](const image& code) { return to_string(image{code.kind, code.arch}); };
  std::string pairs;
  for (std::size_t at = 0; at < asked_for.size(); ++at) {
    if (asked_for[at] != stand_ins[at]) {
      pairs += '+' + label(asked_for[at]) + '=' + label(stand_ins[at]);
    }
  }
  return pairs.empty() ? "" : std::string(start_of_mark) + pairs;
}

std::vector<image> codes_asked_for(const fatbin& module) {
  constexpr std::size_t longest_mark = 4096;
  const std::vector<image> present = module.codes();
  std::vector<image> asked_for = present;
  const std::string_view name = module.images.empty() ? "" : module.images.front().name();
  const std::string_view mark = name.substr(std::min(name.rfind(start_of_mark), name.size()));
  for (const std::string& pair : util::split_at(mark.substr(0, longest_mark), "+")) {
    const std::size_t equals = std::min(pair.find('='), pair.size() - 1);
    const std::optional<image> replaced = one_image(pair.substr(0, equals));
    const std::optional<image> stand_in = one_image(pair.substr(equals + 1));
    if (replaced && stand_in && util::contains(present, *stand_in)) {
      // A family cubin takes the place of the `a` cubin that it was made of.
      if (replaced->kind == image_kind::cubin && replaced->arch.gpu == stand_in->arch.gpu) {
        asked_for.erase(std::remove(asked_for.begin(), asked_for.end(), *stand_in),
                        asked_for.end());
      }
      asked_for.push_back(*replaced);
    }
  }
  return util::sorted(std::move(asked_for));
}

}  // namespace smfit::binary
