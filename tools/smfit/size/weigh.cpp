#include "size/weigh.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "check/driver.hpp"
#include "formats/binary/demangle.hpp"
#include "formats/binary/kernel_sizes.hpp"
#include "formats/binary/twins.hpp"
#include "util/parallel.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::size {
namespace {

std::optional<std::uint64_t> scaled(std::uint64_t bytes, std::optional<double> ratio) {
  return ratio ? std::optional(static_cast<std::uint64_t>(static_cast<double>(bytes) * *ratio))
               : std::nullopt;
}

std::vector<image_weight> image_weights(const binary::built_file& file,
                                        const binary::unpacker& tools, estimator* estimates) {
  // Before it, nvcc has no modes of compression.
  constexpr util::version first_with_modes{12, 8};
  const bool can_compress =
      !(check::toolkit_of(file, tools, false).value_or(first_with_modes) < first_with_modes);
  binary::image_reader reader(tools);
  std::map<std::tuple<bool, image, bool>, stored_images> alike;
  for (const binary::cuda_module& module : file.modules) {
    for (const binary::stored_image& stored : module.images) {
      const bool relocatable = module.role == binary::module_role::relocatable;
      alike[{relocatable, stored.code, stored.is_tile_ir}].push_back(&stored);
    }
  }
  std::vector<image_weight> weights;
  for (const auto& [key, images] : alike) {
    image_weight& weight = weights.emplace_back();
    std::tie(weight.relocatable, weight.code, weight.is_tile_ir) = key;
    weight.count = images.size();
    for (const binary::stored_image* stored : images) {
      weight.bytes += stored->stored_size();
    }
    if (estimates != nullptr) {
      weight.zipped = scaled(weight.bytes, estimator::zipped_ratio(images));
    }
    if (estimates != nullptr && can_compress) {
      weight.compressed = scaled(weight.bytes, estimates->compressed_ratio(images, reader));
    }
  }
  return weights;
}

// Returns the cubin that the driver would load in place of this one, on every GPU that runs it.
std::optional<image> next_cubin_for(const image& code, std::vector<image> images) {
  images.erase(std::remove(images.begin(), images.end(), code), images.end());
  const std::optional<image> next = loaded_image(images, code.arch.gpu);
  return next && next->kind == image_kind::cubin && next->arch.gpu < code.arch.gpu ? next
                                                                                   : std::nullopt;
}

// Several threads may add modules at once.
class module_reader {
 public:
  explicit module_reader(const binary::unpacker& tools) : tools_(tools) {}

  void add(const binary::cuda_module& module) {
    binary::image_reader reader(tools_);
    std::map<image, image> candidates;
    std::map<image, binary::machine_code> compared;
    const std::vector<image> codes = module.codes();
    for (const image& code : codes) {
      const auto lower =
          code.kind == image_kind::cubin ? next_cubin_for(code, codes) : std::nullopt;
      if (lower && module.role != binary::module_role::relocatable) {
        candidates[code] = *lower;
        compared[code] = compared[*lower] = {};
      }
    }
    std::map<image, std::uint64_t> opened;
    for (const binary::stored_image& stored : module.images) {
      if (stored.code.kind != image_kind::cubin || !binary::unpacker::can_open(stored)) {
        continue;
      }
      const binary::elf_file cubin(reader.open(stored));
      if (compared.count(stored.code) != 0) {
        compared[stored.code] = binary::machine_code_of(cubin);
        opened[stored.code] = stored.stored_size();
      }
      const std::lock_guard lock(mutex_);
      // The device link's image has that code again.
      if (!module.in_device_link) {
        kernels.add(cubin, stored.code.arch);
      }
      cubins[stored.code.arch] += module.role == binary::module_role::relocatable ? 0 : 1;
    }
    const std::lock_guard lock(mutex_);
    for (const auto& [code, lower] : candidates) {
      if (opened.count(code) != 0 && opened.count(lower) != 0 &&
          are_twins(compared[code], compared[lower])) {
        twin_weight& twin = twins[{code.arch, lower.arch}];
        twin = {code.arch, lower.arch, twin.modules + 1, 0, twin.bytes + opened[code]};
      }
    }
  }

  binary::kernel_sizes kernels;
  std::map<std::pair<architecture, architecture>, twin_weight> twins;
  std::map<architecture, std::size_t> cubins;

 private:
  const binary::unpacker& tools_;
  std::mutex mutex_;
};

std::vector<kernel_weight> largest(std::vector<kernel_weight> kernels, std::size_t top,
                                   bool mangled) {
  const auto end = kernels.begin() + static_cast<std::ptrdiff_t>(std::min(top, kernels.size()));
  std::partial_sort(kernels.begin(), end, kernels.end(), [](const auto& left, const auto& right) {
    return std::tie(right.bytes, left.name) < std::tie(left.bytes, right.name);
  });
  kernels.erase(end, kernels.end());
  for (kernel_weight& kernel : kernels) {
    kernel.name = mangled ? binary::demangle(kernel.name) : kernel.name;
  }
  return kernels;
}

void add_kernels(file_weight& weight, const binary::kernel_sizes& sizes, std::size_t top) {
  std::vector<kernel_weight> instances;
  std::vector<kernel_weight> repeated;
  std::map<std::string, kernel_weight> by_template;
  for (const auto& [name, size] : sizes.by_name()) {
    weight.machine_code += size.bytes;
    weight.repeated_code += size.repeated;
    instances.push_back({name, size.bytes, size.copies});
    if (size.repeated > 0) {
      repeated.push_back({name, size.repeated, size.copies});
    }
    const std::string family = binary::template_of(name);
    kernel_weight& whole = by_template[family];
    whole = {family, whole.bytes + size.bytes, whole.count + 1};
  }
  weight.templates = largest(util::values_of(by_template), top, false);
  weight.kernels = largest(std::move(instances), top, true);
  weight.repeated = largest(std::move(repeated), top, true);
}

saving saving_of(const twin_weight& twin, const std::vector<image_weight>& images) {
  saving result{"FOLD " + to_string(twin.arch.gpu), twin.bytes, std::nullopt, ""};
  for (const image_weight& each : images) {
    if (each.code == image{image_kind::cubin, twin.arch} && !each.relocatable && each.zipped) {
      result.zipped =
          scaled(twin.bytes, static_cast<double>(each.zipped.value_or(0)) /
                                 static_cast<double>(std::max<std::uint64_t>(each.bytes, 1)));
    }
  }
  if (twin.modules < twin.of_modules) {
    result.condition = "for " + std::to_string(twin.modules) + " of " +
                       std::to_string(twin.of_modules) + " modules; MEASURED finds which";
  }
  return result;
}

void add_savings(file_weight& weight) {
  for (const twin_weight& twin : weight.twins) {
    weight.savings.push_back(saving_of(twin, weight.images));
  }
  saving compress{"SMFIT_COMPRESS=size", 0, 0, "needs a driver for CUDA 12.4"};
  for (const image_weight& each : weight.images) {
    const std::uint64_t after = each.compressed.value_or(each.bytes);
    compress.bytes += each.bytes - after;
    compress.zipped = compress.zipped && each.zipped
                          ? std::optional(*compress.zipped + std::max(*each.zipped, after) - after)
                          : std::nullopt;
  }
  if (compress.bytes > 0) {
    weight.savings.push_back(compress);
  }
  std::sort(weight.savings.begin(), weight.savings.end(), [](const auto& left, const auto& right) {
    return std::tie(right.bytes, left.setting) < std::tie(left.bytes, right.setting);
  });
}

}  // namespace

file_weight weigh(const std::string& path, const binary::built_file& file,
                  const binary::unpacker& tools, std::size_t top, estimator* estimates,
                  const std::function<void(std::string_view)>& done_with) {
  file_weight weight;
  weight.path = path;
  weight.bytes = file.bytes.size();
  weight.images = image_weights(file, tools, estimates);
  for (const binary::cuda_module& module : file.modules) {
    weight.gpu_bytes += module.bytes.size();
    for (const binary::stored_image& stored : module.images) {
      const bool is_linked_again = module.in_device_link && stored.code.kind == image_kind::cubin;
      weight.linked_again += is_linked_again ? stored.stored_size() : 0;
    }
  }
  module_reader modules(tools);
  std::mutex progress;
  util::in_parallel(file.modules.size(), binary::unpacking_threads(), [&](std::size_t index) {
    modules.add(file.modules[index]);
    const std::lock_guard lock(progress);
    done_with(file.modules[index].bytes);
  });
  for (const auto& entry : modules.twins) {
    weight.twins.emplace_back(entry.second).of_modules = modules.cubins[entry.second.arch];
  }
  add_kernels(weight, modules.kernels, top);
  add_savings(weight);
  return weight;
}

weights weigh(const std::vector<std::string>& paths, const weighing& settings) {
  weights weighed;
  estimator estimates;
  packages::walker walker(
      [&](const packages::location& where, const binary::built_file& file) {
        weighed.files.push_back(
            weigh(where.path, file, settings.tools, settings.top,
                  settings.with_estimates ? &estimates : nullptr,
                  [&](std::string_view part) { walker.done_with(part, where.path, file); }));
      },
      weighed.errors, weighed.unchecked, settings.progress);
  for (const std::string& path : paths) {
    walker.read_path(path);
  }
  if (!settings.budget) {
    return weighed;
  }
  for (const auto& [path, bytes] : walker.weighed()) {
    if (static_cast<double>(bytes) > *settings.budget) {
      const auto excess = bytes - static_cast<std::uint64_t>(*settings.budget);
      weighed.failures.push_back({path, "it has " + util::byte_size(bytes) + ", which is " +
                                            util::byte_size(excess) + " above --max"});
    }
  }
  for (const util::finding& each : weighed.unchecked) {
    weighed.failures.push_back({each.path, "it is unchecked, and so not held to --max"});
  }
  return weighed;
}

}  // namespace smfit::size
