// Which kernels of a file each GPU can launch.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "check/judge.hpp"
#include "check/kernel_sizes.hpp"

namespace smfit::diff {

// Of one kernel's copies, which are in as many modules.
struct launches {
  std::size_t with_code = 0;
  // From another GPU's cubin, on a Tegra part.
  std::size_t perhaps = 0;
  std::size_t without_code = 0;
  // The first copy's.
  std::optional<image> loaded;
};

// Whether a launch that worked no longer does.
bool is_loss(const launches& before, const launches& after);

class kernel_map {
 public:
  struct kernel {
    // Empty for code that has no kernel.
    std::string symbol;
    // For each copy, its place among the fates.
    std::vector<std::size_t> copies;
  };

  // It opens every image, and throws binary::unreadable.
  kernel_map(const binary::built_file& file, const binary::unpacker& tools,
             const std::vector<capability>& gpus);

  // By binary::kernel_key().
  const std::unordered_map<std::string, kernel>& kernels() const { return kernels_; }
  launches on(const std::string& key, capability gpu) const;
  const check::kernel_sizes& sizes() const { return sizes_; }

 private:
  using fate = std::vector<std::pair<check::verdict, std::optional<image>>>;

  void add_module(const binary::built_file& file, std::size_t index, check::judge& modules,
                  binary::image_reader& reader);

  std::vector<capability> gpus_;
  std::vector<fate> fates_;
  std::unordered_map<std::string, kernel> kernels_;
  check::kernel_sizes sizes_;
};

}  // namespace smfit::diff
