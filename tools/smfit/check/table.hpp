// The table of a built file has, for each kernel and GPU, the image that it launches from, or none.
// Every verdict, policy, plan and comparison reads it, and none changes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "check/judge.hpp"

namespace smfit::check {

struct kernel_row {
  // The symbol is empty for code whose kernels have no names, or were not read.
  std::string symbol;
  // On these GPUs, the image that its module loads does not hold the kernel.
  std::vector<capability> missing_on = {};
};

struct module_row {
  // These are its index among the file's modules, and that of the device link that took it.
  std::size_t index = 0;
  std::optional<std::size_t> link;
  std::uint64_t offset = 0;
  bool is_read = false;
  // There is at least one row.
  std::vector<kernel_row> kernels = {};
};

// The modules of a set have the same images, and each GPU loads the same image of them all.
struct module_set {
  std::vector<image> images;
  // These are the images that nvcc was asked for, in the form that a plan is matched by. They
  // include the repeats that `smfit compile` has left out.
  std::vector<image> asked_for;
  bool has_tile_code = false;
  bool is_embedded = false;
  // Such modules define nothing, and the file has others that do. They say nothing about any GPU.
  bool is_empty = false;
  // The rows of a device link are the kernels that none of its relocatable modules names.
  bool is_device_link = false;
  // There is a launch for each of the table's GPUs.
  std::vector<launch> launches = {};
  std::vector<module_row> modules = {};
};

enum class depth : unsigned char {
  // No module is opened to learn what it defines.
  headers,
  // Empty modules are told apart, and each image is taken to hold all of its module's kernels.
  modules,
  // Every image is opened.
  kernels,
};

class kernel_table {
 public:
  // Several threads may call it at once.
  using cubin_visitor = std::function<void(const binary::elf_file& cubin, architecture arch)>;

  // The table outlives the file's bytes. Throws binary::unreadable.
  kernel_table(const built_file& file, const unpacker& tools, std::vector<capability> gpus,
               depth how_deep, const cubin_visitor& visit = {});

  // The GPUs are sorted.
  const std::vector<capability>& gpus() const { return gpus_; }
  const std::vector<module_set>& sets() const { return sets_; }
  bool defines_nothing() const { return defines_nothing_; }

  // A GPU that is not in the table launches nothing.
  launch on(const module_set& set, capability gpu) const;
  launch on(const module_set& set, const kernel_row& kernel, capability gpu) const;

 private:
  friend class table_reader;

  std::vector<capability> gpus_;
  std::vector<module_set> sets_;
  bool defines_nothing_ = false;
};

}  // namespace smfit::check
