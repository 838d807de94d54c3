#include "commands/diff/binaries.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "binary/demangle.hpp"
#include "common/sorted.hpp"
#include "packages/walker.hpp"

namespace smfit::diff {
namespace {

using judgement::gpu_result;
using judgement::verdict;

void add_kernels_of(library& found, const binary::built_file& file, const binary::unpacker& tools) {
  binary::image_reader reader(tools);
  for (const binary::cuda_module& module : file.modules) {
    for (const binary::stored_image& stored : module.images) {
      if (stored.code.kind == image_kind::cubin && binary::unpacker::can_open(stored)) {
        found.kernels.add(binary::elf_file(reader.open(stored)), stored.code.arch);
      }
    }
  }
}

// libops-1a2b3c4d.so.2, as auditwheel names it, and libops.so.1 are both libops.
std::string stem_of(const std::string& name) {
  constexpr std::size_t hash_length = 8;
  std::string stem = name.substr(name.rfind('/') + 1);
  stem = stem.substr(0, stem.find('.'));
  const std::size_t dash = stem.find_last_not_of("0123456789abcdef");
  const bool has_hash =
      dash != std::string::npos && stem[dash] == '-' && stem.size() - dash - 1 == hash_length;
  return has_hash ? stem.substr(0, dash) : stem;
}

using library_pair = std::pair<const library*, const library*>;

// By name, then by stem, and last the only one that is left on each side.
std::vector<library_pair> paired(const std::vector<library>& before,
                                 const std::vector<library>& after) {
  std::vector<const library*> left[2];
  for (const auto& [side, all] : {std::pair(0, &before), {1, &after}}) {
    for (const library& each : *all) {
      left[side].push_back(&each);
    }
  }
  using naming = std::string (*)(const std::string&);
  const naming namings[] = {[](const std::string& name) { return name; }, stem_of,
                            [](const std::string&) { return std::string(); }};
  std::vector<library_pair> pairs;
  for (const naming key_of : namings) {
    std::map<std::string, std::vector<const library*>[2]> by_key;
    for (const int side : {0, 1}) {
      for (const library* each : std::exchange(left[side], {})) {
        by_key[key_of(each->name)][side].push_back(each);
      }
    }
    for (const auto& [key, sides] : by_key) {
      if (sides[0].size() == 1 && sides[1].size() == 1) {
        pairs.emplace_back(sides[0].front(), sides[1].front());
        continue;
      }
      for (const int side : {0, 1}) {
        left[side].insert(left[side].end(), sides[side].begin(), sides[side].end());
      }
    }
  }
  for (const int side : {0, 1}) {
    for (const library* each : left[side]) {
      pairs.emplace_back(side == 0 ? each : nullptr, side == 1 ? each : nullptr);
    }
  }
  return pairs;
}

gpu_result result_on(const library* file, capability gpu) {
  gpu_result nothing;
  nothing.gpu = gpu;
  return file != nullptr && !file->report.defines_nothing ? file->report.on(gpu) : nothing;
}

// From no code to all of it.
std::pair<int, std::ptrdiff_t> coverage_of(const gpu_result& result) {
  switch (result.outcome) {
    case verdict::none:
      return {0, 0};
    case verdict::partial:
    case verdict::unknown:
      return {1,
              -static_cast<std::ptrdiff_t>(result.modules_without_code + result.modules_unknown)};
    case verdict::not_guaranteed:
      return {2, 0};
    default:
      return {3, 0};
  }
}

const char* change_between(const gpu_result& before, const gpu_result& after) {
  if (coverage_of(before) != coverage_of(after)) {
    return coverage_of(after) < coverage_of(before) ? "lost" : "gained";
  }
  if (before.loads_ptx() != after.loads_ptx()) {
    return after.loads_ptx() ? "to-ptx" : "to-cubin";
  }
  if (before.driver && after.driver && !(before.driver->cuda == after.driver->cuda)) {
    return before.driver->cuda < after.driver->cuda ? "newer-driver" : "older-driver";
  }
  return nullptr;
}

std::vector<kernel_growth> growth_between(const library& before, const library& after) {
  constexpr std::size_t most_kernels = 10;
  std::vector<kernel_growth> grown;
  for (const auto& [name, size] : after.kernels.by_name()) {
    const auto old = before.kernels.by_name().find(name);
    const std::uint64_t bytes = old == before.kernels.by_name().end() ? 0 : old->second.largest;
    if (size.largest > bytes) {
      grown.push_back({name, bytes, size.largest});
    }
  }
  std::sort(grown.begin(), grown.end(), [](const kernel_growth& one, const kernel_growth& other) {
    return std::pair(other.after - other.before, std::string_view(one.name)) <
           std::pair(one.after - one.before, std::string_view(other.name));
  });
  grown.resize(std::min(grown.size(), most_kernels));
  for (kernel_growth& kernel : grown) {
    kernel.name = binary::demangle(kernel.name);
  }
  return grown;
}

std::uint64_t gpu_bytes_of(const library* file) {
  std::uint64_t bytes = 0;
  if (file != nullptr) {
    for (const judgement::image_total& total : file->report.images) {
      bytes += total.bytes;
    }
  }
  return bytes;
}

}  // namespace

std::vector<library> read_libraries(const std::string& path, const std::vector<capability>& gpus,
                                    std::vector<std::string>& warnings) {
  const judgement::report_settings settings{binary::unpacker(""), gpus};
  std::vector<library> found;
  std::vector<cli::finding> problems;
  packages::walker files(
      [&](const std::string& name, const binary::built_file& file) {
        library& own = found.emplace_back();
        own.name = name.substr(std::min(name.size(), name.find_first_not_of('/', path.size())));
        own.report = make_report(name, file, settings);
        try {
          add_kernels_of(own, file, settings.images);
        } catch (const binary::missing_tool& problem) {
          warnings.push_back(name + ": its kernels are not compared: " + problem.what());
        }
      },
      problems, problems);
  files.read_path(path);
  if (!problems.empty()) {
    throw cli::error(problems.front().path + ": " + problems.front().message);
  }
  return found;
}

binary_difference compare_libraries(const std::vector<library>& before,
                                    const std::vector<library>& after,
                                    const std::optional<std::vector<capability>>& only_gpus) {
  binary_difference found;
  found.only_gpus = only_gpus;
  for (const auto& [old_file, new_file] : paired(before, after)) {
    library_difference& file = found.files.emplace_back();
    file.before = old_file != nullptr ? old_file->report.path : "";
    file.after = new_file != nullptr ? new_file->report.path : "";
    file.bytes_before = gpu_bytes_of(old_file);
    file.bytes_after = gpu_bytes_of(new_file);
    for (const gpu_result& each : (old_file != nullptr ? old_file : new_file)->report.gpus) {
      const gpu_result one = result_on(old_file, each.gpu);
      const gpu_result other = result_on(new_file, each.gpu);
      const char* kind = change_between(one, other);
      if (kind != nullptr && (!only_gpus || judgement::contains(*only_gpus, each.gpu))) {
        file.gpus.push_back({each.gpu, kind, one, other});
        if (std::strcmp(kind, "lost") == 0) {
          found.lost.push_back(each.gpu);
        }
      }
    }
    if (old_file != nullptr && new_file != nullptr) {
      file.kernels = growth_between(*old_file, *new_file);
    }
  }
  found.lost = cli::sorted(found.lost);
  return found;
}

}  // namespace smfit::diff
