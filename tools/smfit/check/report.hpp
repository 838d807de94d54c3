// Sums up a file's table for each GPU, without the gaps that are meant.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "check/shipment.hpp"

namespace smfit::check {

// A place is one row of a table, with its module.
struct kernel_place {
  const module_set* set;
  const module_row* module;
  const kernel_row* kernel;

  // This is the demangled name, or else words for code that has none.
  std::string label() const;
};

// An excused file has what a plan and a policy say about its table.
struct excused_file {
  const shipped_file* file = nullptr;
  // A dependency needs only some code for each GPU.
  bool is_dependency = false;
  // The file holds code of these targets of --plan, or else of these targets of its own plan.
  std::vector<const plan_file::planned_target*> targets = {};
  std::vector<std::string> carried_targets = {};
  std::set<std::pair<const module_set*, capability>> by_plan = {};
  // A rule accepts what these kernels get there, be it nothing or only PTX.
  std::set<std::pair<const kernel_row*, capability>> by_policy = {};
  // Another file serves these GPUs in its place.
  std::vector<capability> replaced_on = {};
  std::vector<std::string> notes = {};

  bool is_excused(const kernel_place& place, capability gpu) const;
  // Visits each row with what it launches on the GPU. Empty modules are left out.
  void for_each_row(capability gpu,
                    const std::function<void(const kernel_place&, const launch&)>& visit) const;
  // Returns the rows that have such a verdict there and no excuse. CUB's helper kernel is left out
  // of a module that has other such rows, as it only follows them.
  std::vector<kernel_place> open_rows(capability gpu, const std::set<verdict>& verdicts) const;
};

struct gpu_result {
  capability gpu;
  verdict outcome = verdict::none;
  // A module counts here if any of its kernels does.
  std::size_t modules_without_code = 0;
  std::size_t modules_not_guaranteed = 0;
  std::size_t modules_unknown = 0;
  std::size_t modules_with_only_ptx = 0;
  // A plan or a policy gives these no code there. The counts above leave them out.
  std::size_t modules_not_meant = 0;
  // These are the images that the driver loads there, sorted.
  std::vector<image> loads = {};
  // The oldest driver that loads them is unknown without code, and if the toolkit is unknown.
  std::optional<driver_need> driver = {};
  // By a policy, the file need have no code for the GPU.
  bool is_spared = false;

  bool loads_ptx() const;
};

// The modules of a group have the same images and fare alike.
struct module_group {
  const module_set* set;
  std::vector<const module_row*> modules;
  // On these GPUs some kernel has no code, and on some of them because of the device link.
  std::vector<capability> gaps = {};
  std::vector<capability> left_out_of_link = {};
  // On these GPUs it is meant that they lack code.
  std::vector<capability> meant_gaps = {};
  // On these GPUs they lack the code, or the cubin, that other kernels of the file have.
  std::vector<capability> behind_in_code = {};
  std::vector<capability> behind_in_cubins = {};
  // These are the labels of the kernels that are behind.
  std::vector<std::string> kernels = {};
  bool has_more_kernels = false;
};

struct file_report : excused_file {
  // This leaves out empty modules, and device links that are judged with their modules.
  std::size_t judged_modules = 0;
  // There is one for each of the table's GPUs, so the last is for later_gpus.
  std::vector<gpu_result> gpus = {};
  std::vector<module_group> groups = {};

  // A GPU that is not in the table has no code.
  gpu_result on(capability gpu) const;
};

file_report make_report(excused_file excused, bool names_all_kernels = false);

// These return "cubin", "PTX", "LTO" or "Tile IR", and "cubin", "ptx", "lto" or "tile-ir".
const char* kind_of(const image& code, bool is_tile_ir);
const char* json_kind_of(const image& code, bool is_tile_ir);
const char* name_of(verdict outcome);

}  // namespace smfit::check
