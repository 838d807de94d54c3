// What the driver makes of each module of a file, on a given GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/binary/modules.hpp"
#include "formats/binary/unpacker.hpp"
#include "util/json.hpp"

namespace smfit::check {

using binary::built_file;
using binary::cuda_module;
using binary::stored_image;
using binary::unpacker;

// Only a file is `partial`, and never a module. `unknown` is for a module whose code for the GPU,
// if it has any, is in an entry of a kind that smfit does not know.
enum class verdict : unsigned char { cubin, jit, not_guaranteed, partial, none, unknown };

// Stands for the GPUs of every major that does not exist yet.
inline constexpr capability later_gpus{100, 0};

// "8.6" or "later"
std::string name_of(capability gpu);
std::string names_of(const std::vector<capability>& gpus);
util::json names_json(const std::vector<capability>& gpus);
bool contains(const std::vector<capability>& gpus, capability gpu);

struct module_fit {
  verdict outcome = verdict::none;
  // For `cubin` and `jit`. For a relocatable module it is the device link's image, where one fits.
  std::optional<image> loaded;
  // The driver takes the device link's image, and the module's code is not in it.
  bool left_out_of_link = false;
};

// Modules are given by their index in the file. It opens an image only where headers cannot tell.
class judge {
 public:
  // Throws `unreadable`, as does fit().
  judge(const built_file& file, const unpacker& images);

  // A device link's module does not, if the file has its relocatable ones: it is judged with them.
  bool stands_for_itself(std::size_t module) const { return !has_members_[module]; }
  const std::vector<image>& codes(std::size_t module) const { return codes_[module]; }
  // The device link that took it. Without one, its own entries decide where it fits.
  std::optional<std::size_t> link_of(std::size_t module) const { return link_[module]; }
  module_fit fit(std::size_t module, capability gpu);
  // Whether it is known to define nothing, as when its source file has only host code.
  bool is_empty(std::size_t module);

 private:
  void find_links_by_kernels();
  bool entered(std::size_t module, std::size_t link, const image& linked);
  const std::vector<std::string>& kernels(const stored_image* stored);

  const std::vector<cuda_module>& modules_;
  const unpacker& images_;
  std::vector<std::vector<image>> codes_;
  std::vector<std::optional<std::size_t>> link_;
  std::vector<bool> has_members_;
  std::vector<std::optional<bool>> empty_;
  std::set<std::pair<std::string_view, std::uint64_t>> empty_payloads_;
  std::map<const stored_image*, std::vector<std::string>> kernels_;
};

}  // namespace smfit::check
