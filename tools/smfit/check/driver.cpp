#include "check/driver.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <tuple>

#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::check {
namespace {

struct driver_branch {
  version cuda;
  int number;
};

// The branches are in order.
const std::vector<driver_branch>& branches() {
  static const std::vector<driver_branch> known = [] {
    std::vector<driver_branch> listed;
    for (const detail::gpu_record& record : detail::gpu_records) {
      for (std::string_view list = record.first;
           record.kind == "driver_branches" && !list.empty();) {
        const std::string_view pair = detail::take_item(list);
        listed.push_back({version::at_start_of(pair),
                          static_cast<int>(util::leading_number(pair.substr(pair.find('=') + 1)))});
      }
    }
    return listed;
  }();
  return known;
}

version release_of_branch(int number) {
  version release;
  for (const driver_branch& known : branches()) {
    release = known.number <= number ? known.cuda : release;
  }
  return release;
}

std::optional<driver_need> recorded_driver(std::string_view kind, capability gpu) {
  for (const detail::gpu_record& record : detail::gpu_records) {
    for (std::string_view list = record.first; record.kind == kind && !list.empty();) {
      if (detail::data_capability(detail::take_item(list)) == present_number(gpu)) {
        return driver_need{release_of_branch(std::stoi(std::string(record.second))),
                           driver_need::cause::toolkit,
                           {}};
      }
    }
  }
  return std::nullopt;
}

constexpr version first_with_zstd{12, 4};
constexpr version first_with_concat{13, 5};

// Returns the release that brought this version of PTX.
version release_of_ptx(version isa) {
  if (isa.major == 8 && isa.minor >= 6) {
    return {12, isa.minor + 1};
  }
  if (isa.major == 6) {
    return {9 + isa.minor / 3, isa.minor % 3};
  }
  return isa.major > 6 ? version{isa.major + 4, isa.minor} : version{8, 0};
}

// CUDA 12.8 and 12.9 use the newer ABI only from 10.0 up.
bool is_from_cuda_13(const binary::stored_image& cubin) {
  return !(cubin.format < version{1, 8}) && cubin.code.arch.gpu < capability{10, 0};
}

}  // namespace

std::optional<int> driver_need::branch() const {
  const auto* known =
      util::first_where(branches(), [this](const auto& entry) { return entry.cuda == cuda; });
  return known != nullptr ? std::optional(known->number) : std::nullopt;
}

std::string driver_need::name() const {
  const std::string release = "CUDA " + cuda.text();
  const std::optional<int> number = branch();
  return number ? std::to_string(*number) + " (" + release + ')' : release;
}

std::string driver_need::reason() const {
  switch (why) {
    case cause::toolkit:
      return "built with CUDA " + std::to_string(detail.major);
    case cause::compression:
      return "zstd compression";
    case cause::concat:
      return "images packed by --concat";
    case cause::ptx:
      return "PTX ISA " + detail.text();
    case cause::tile_ir:
      break;
  }
  return "Tile IR " + detail.text();
}

void driver_need::raise_to(const driver_need& need) {
  if (cuda < need.cuda || (cuda == need.cuda && need.why < why)) {
    *this = need;
  }
}

std::optional<driver_need> first_driver_for(capability gpu) {
  return recorded_driver("first_driver", gpu);
}

std::optional<driver_need> last_driver_for(capability gpu) {
  return recorded_driver("last_driver", gpu);
}

module_needs needs_of(const binary::fatbin& module) {
  module_needs needs;
  using cause = driver_need::cause;
  for (const binary::stored_image& stored : module.images) {
    if (stored.code.kind == image_kind::lto) {
      continue;
    }
    if (stored.packed == binary::packing::zstd) {
      needs.always.raise_to({first_with_zstd, cause::compression, {}});
    }
    if (stored.is_bundled()) {
      needs.always.raise_to({first_with_concat, cause::concat, {}});
    }
    if (stored.is_tile_ir) {
      needs.to_compile.raise_to({stored.format, cause::tile_ir, stored.format});
    } else if (stored.code.kind == image_kind::ptx) {
      needs.to_compile.raise_to({release_of_ptx(stored.format), cause::ptx, stored.format});
    }
  }
  return needs;
}

std::optional<version> toolkit_of(const binary::built_file& file, const binary::unpacker& images,
                                  bool thorough) {
  std::optional<version> newest;
  const auto saw = [&newest](version release) {
    newest = std::max(newest.value_or(release), release);
  };
  const auto cost = [](const binary::stored_image& stored) {
    return stored.packed == binary::packing::none ? 0 : stored.unpacked_size + stored.bundle_size;
  };
  // There is a sample for each ABI, each size of header (it grows with the releases) and each
  // module.
  std::map<std::tuple<version, std::size_t, std::size_t>, const binary::stored_image*> samples;
  for (std::size_t index = 0; index < file.modules.size(); ++index) {
    const std::vector<binary::stored_image>& stored_images = file.modules[index].images;
    bool tells_major = false;
    for (const binary::stored_image& stored : stored_images) {
      if (stored.code.kind == image_kind::ptx) {
        saw(stored.is_tile_ir ? stored.format : release_of_ptx(stored.format));
        tells_major = true;
      } else if (stored.code.kind == image_kind::cubin && is_from_cuda_13(stored)) {
        saw({13, 0});
        tells_major = true;
      }
    }
    for (const binary::stored_image& stored : stored_images) {
      const bool needs_own_sample = thorough && !tells_major;
      if (stored.code.kind == image_kind::cubin &&
          (needs_own_sample ? binary::unpacker::can_open(stored)
                            : binary::unpacker::can_open_alone(stored))) {
        auto& sample = samples[{stored.format, needs_own_sample ? 0 : stored.header.size(),
                                needs_own_sample ? index : 0}];
        sample = sample == nullptr || cost(stored) < cost(*sample) ? &stored : sample;
      }
    }
  }
  constexpr std::uint64_t largest_quick_sample = std::uint64_t{1} << 20;
  binary::image_reader reader(images);
  for (const auto& [form, stored] : samples) {
    try {
      if (thorough || !newest || cost(*stored) <= largest_quick_sample) {
        if (const auto release = cubin_toolkit(binary::elf_file(reader.open(*stored)))) {
          saw(*release);
        }
      }
    } catch (const binary::missing_tool&) {
      return std::nullopt;
    }
  }
  return newest;
}

named_driver read_driver(std::string_view text) {
  const std::string lower = lower_case(text);
  constexpr std::string_view blanks = " \t\r\n\"'";
  std::string_view rest = lower;
  rest = rest.substr(0, rest.find_last_not_of(blanks) + 1);
  for (const char* prefix : {"cuda", "r", "v"}) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(blanks)));
    detail::remove_prefix(rest, prefix);
  }
  std::vector<int> numbers;
  for (bool more = true; more; more = detail::remove_prefix(rest, ".")) {
    int number = -1;
    const char* end = std::from_chars(rest.data(), rest.data() + rest.size(), number).ptr;
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    numbers.push_back(number);
  }
  const int first = numbers.front();
  const bool is_release = first >= 11 && first < 100;
  const bool is_branch = first >= branches().front().number && first < 1000;
  if (!rest.empty() || numbers.size() > 3 || util::contains(numbers, -1) ||
      !(is_release || is_branch)) {
    throw util::error(util::in_quotes(text) +
                      " is not a driver. Write a CUDA release from 11.0 up, such as 12.4, or the "
                      "driver's number from 450 up, such as 550.54.");
  }
  driver_need named;
  named.cuda = {first, numbers.size() > 1 ? numbers[1] : 0};
  if (is_release) {
    return {named.cuda, false, named.name()};
  }
  named.cuda = release_of_branch(first);
  const bool past = first > branches().back().number;
  return {named.cuda, past,
          std::to_string(first) + " (CUDA " + named.cuda.text() + (past ? " or later)" : ")")};
}

}  // namespace smfit::check
