// Reads the built files below some paths, each into its table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "check/driver.hpp"
#include "check/table.hpp"
#include "formats/binary/kernel_sizes.hpp"
#include "formats/packages/walker.hpp"
#include "formats/plan_file/plan.hpp"

namespace smfit::check {

struct image_total {
  image code;
  bool relocatable = false;
  bool is_tile_ir = false;
  std::size_t modules = 0;
  std::uint64_t bytes = 0;
};

// A shipped file has CUDA code. The record outlives the file's bytes.
struct shipped_file {
  packages::location where;
  kernel_table table;
  bool is_bare = false;
  bool is_target = false;
  std::size_t modules = 0;
  std::optional<version> toolkit = {};
  std::vector<image_total> images = {};
  // These are by the index of the module.
  std::vector<module_needs> needs = {};
  std::vector<plan_file::planned_target> carried_plan = {};
  std::vector<std::string> notes = {};
  // The sizes are there if the settings ask for them.
  binary::kernel_sizes sizes = {};
  // This says why the images could not be opened, where only a listing was asked for.
  std::string missing_tool = {};

  // Whether it lies where auditwheel or delvewheel puts a library that it has copied in.
  bool is_bundled() const;
};

struct shipment {
  std::deque<shipped_file> files;
  std::vector<packages::host_binary> host_binaries;
  // These could not be read.
  std::vector<util::finding> errors;
  // These may hold CUDA code, and could not be looked into.
  std::vector<util::finding> unchecked;
};

struct reading {
  unpacker tools;
  depth how_deep = depth::kernels;
  // These GPUs get a column besides the usual ones.
  std::vector<capability> gpus = {};
  // A requirement depends on the toolkit, so that is worth more time to find.
  bool needs_toolkit = false;
  bool needs_sizes = false;
  packages::progress_listener progress = {};
  // Where no tool can open an image, the file is still listed, at the depth `modules`.
  bool only_lists = false;
};

// Throws binary::unreadable.
shipped_file read_shipped_file(const packages::location& where, built_file& file,
                               const reading& settings);

shipment read_shipment(const std::vector<std::string>& paths, const reading& settings);

}  // namespace smfit::check
