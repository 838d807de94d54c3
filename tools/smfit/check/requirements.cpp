#include "check/requirements.hpp"

#include <algorithm>

#include "check/judge.hpp"
#include "util/error.hpp"
#include "util/ranges.hpp"

namespace smfit::check {
namespace {

bool names_a_family(const image& entry) {
  return entry.arch.suffix == arch_suffix::f || entry.source.suffix == arch_suffix::f;
}

}  // namespace

std::vector<capability> requirements::gpus(const std::optional<version>& toolkit) const {
  std::vector<capability> required = gpus_named(entries, toolkit);
  if (util::any_of(entries, serves_later_gpus)) {
    required.push_back(later_gpus);
  }
  for (std::size_t index = 0; plan && index < plan->size(); ++index) {
    util::append(required, (*plan)[index].requested);
  }
  return util::sorted(std::move(required));
}

void requirements::add(const requirements& more) {
  util::append(entries, more.entries);
  no_jit = no_jit || more.no_jit;
  driver = driver ? driver : more.driver;
}

bool requirements::depends_on_toolkit() const {
  return driver || util::any_of(entries, names_a_family);
}

std::vector<capability> gpus_named(const std::vector<image>& entries,
                                   const std::optional<version>& toolkit) {
  if (!toolkit) {
    return named_gpus(entries);
  }
  constexpr version first_with_families{12, 9};
  const version release = std::max(*toolkit, first_with_families);
  return named_gpus(entries, cuda_release{release.major, release.minor});
}

std::vector<image> read_gpu_list(std::string_view list) {
  const parsed_images parsed = parse_images(list);
  if (!parsed || parsed.images.empty()) {
    throw util::error(parsed ? "the list has no entries." : parsed.error);
  }
  return parsed.images;
}

}  // namespace smfit::check
