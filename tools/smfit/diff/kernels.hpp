// Finds the rows of some tables by the names of their kernels.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "check/report.hpp"
#include "formats/binary/names.hpp"

namespace smfit::diff {

// Each module that holds a kernel has a copy of it.
struct kernel_copy {
  const check::shipped_file* file;
  check::kernel_place place;
  binary::kernel_names names;
  // The label is the demangled name. The symbol follows one that had to be cut short.
  std::string label = {};
  // A specialized copy serves fewer GPUs than the kernels of its name do between them.
  bool is_specialized = false;

  check::launch on(capability gpu) const { return file->table.on(*place.set, *place.kernel, gpu); }
};

// A tally is what one GPU gets of some copies.
struct tally {
  std::size_t with_code = 0;
  // These have only another GPU's cubin, on a Tegra part.
  std::size_t not_guaranteed = 0;
  std::size_t without_code = 0;
  std::size_t specialized_with_code = 0;
  // In a pool, the GPU has this many more specializations than any image that it cannot run has.
  // That stays the same when a specialization comes or goes for all GPUs.
  std::ptrdiff_t lead = 0;
  // These are the images that the best and the worst served copy load.
  std::optional<image> best;
  std::optional<image> worst;

  std::size_t lacking() const { return not_guaranteed + without_code; }
  bool may_run() const { return with_code + not_guaranteed > 0; }
};

class copies {
 public:
  void add(const kernel_copy& copy) { all_.push_back(&copy); }
  const std::vector<const kernel_copy*>& all() const { return all_; }
  // No copy may be added once it has been called.
  tally on(capability gpu) const;

 private:
  std::vector<const kernel_copy*> all_;
  mutable std::map<capability, tally> known_;
};

// An index finds copies by each of their three names. A name that is not there has no copies.
class kernel_index {
 public:
  void add(const kernel_copy& copy);

  const copies& same_kernel(const binary::kernel_names& names) const;
  const copies& same_instance(const binary::kernel_names& names) const;
  const copies& same_name(const binary::kernel_names& names) const;
  const std::unordered_map<std::string_view, copies>& kernels() const { return by_full_; }

 private:
  std::unordered_map<std::string_view, copies> by_full_;
  std::unordered_map<std::string_view, copies> by_instance_;
  std::unordered_map<std::string_view, copies> by_bare_;
};

std::deque<kernel_copy> copies_in(const check::shipped_file& file);

}  // namespace smfit::diff
