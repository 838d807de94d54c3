#include "judgement/requirements.hpp"

#include <algorithm>

#include "common/command.hpp"
#include "common/sorted.hpp"

namespace smfit::judgement {
namespace {

bool is_letter_or_digit(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
}

// The capability of a product. A generation has none, since it stands for images and not for GPUs.
std::string_view product_named(const std::string& name) {
  const std::string_view meaning = detail::meaning_of_name(name);
  return name.find('+') == std::string::npos && parse_capability(meaning) ? meaning : "";
}

// People write RTX4090 as "RTX 4090" and "rtx-4090" too, so up to four words may make a name.
std::string with_products_as_numbers(std::string_view list) {
  constexpr int most_words = 4;
  const std::string lower = detail::lower_case(list);
  std::string text;
  for (std::size_t at = 0; at < list.size();) {
    const bool starts_word =
        at == 0 || !(is_letter_or_digit(lower[at - 1]) || detail::is_one_of(lower[at - 1], "+._="));
    std::string name;
    std::string_view number;
    std::size_t taken = at + 1;
    for (std::size_t end = at, words = 0; starts_word && words < most_words; ++words) {
      for (; end < lower.size() && is_letter_or_digit(lower[end]); ++end) {
        name += lower[end];
      }
      if (name.empty() || name.front() < 'a') {
        break;
      }
      if (const std::string_view found = product_named(name); !found.empty()) {
        number = found;
        taken = end;
      }
      if (end + 1 >= lower.size() || !detail::is_one_of(lower[end], " -_") ||
          !is_letter_or_digit(lower[end + 1])) {
        break;
      }
      ++end;
    }
    text += number.empty() ? list.substr(at, 1) : number;
    at = taken;
  }
  return text;
}

bool names_a_family(const image& entry) {
  return entry.arch.suffix == arch_suffix::f || entry.source.suffix == arch_suffix::f;
}

}  // namespace

std::vector<capability> requirements::gpus_to_judge() const {
  std::vector<capability> all = named_gpus(entries);
  if (plan) {
    for (const plan_file::planned_target& target : *plan) {
      all.insert(all.end(), target.requested.begin(), target.requested.end());
    }
  }
  return cli::sorted(std::move(all));
}

bool requirements::depends_on_toolkit() const {
  return driver || std::any_of(entries.begin(), entries.end(), names_a_family);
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
  parsed_images parsed = parse_images(list);
  constexpr std::size_t longest_list = 65536;
  if (!parsed && list.size() <= longest_list) {
    parsed = parse_images(with_products_as_numbers(list));
  }
  if (!parsed || parsed.images.empty()) {
    throw cli::error(parsed ? "the list has no entries." : parsed.error);
  }
  return parsed.images;
}

}  // namespace smfit::judgement
