// Says what the driver makes of each module of a file, on a given GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "formats/binary/modules.hpp"
#include "formats/binary/unpacker.hpp"
#include "util/json.hpp"

namespace smfit::check {

using binary::built_file;
using binary::cuda_module;
using binary::stored_image;
using binary::unpacker;

// A verdict says what some code gives a GPU, from the best to the worst. Only a file is `partial`.
// Code is `unknown` if all that it could have for the GPU is in an entry of an unknown kind.
enum class verdict : unsigned char { cubin, jit, not_guaranteed, partial, none, unknown };

// This number stands for the GPUs of every major that does not exist yet.
inline constexpr capability later_gpus{100, 0};

// A GPU's name is such as "8.6", or is "later".
std::string name_of(capability gpu);
std::string names_of(const std::vector<capability>& gpus);
util::json names_json(const std::vector<capability>& gpus);

bool has_kind(const std::vector<image>& images, image_kind kind);

// This says why a GPU has no code, where the module's list of images does not.
enum class lack_of_code : unsigned char {
  plain,
  // The driver takes the device link's image, and the module's code is not in it.
  left_out_of_link,
  // The image that the driver takes does not hold this kernel.
  not_in_image,
  // The module has LTO code for the GPU, which no device link has compiled yet.
  awaits_link,
};

// A launch is what one GPU gets of a module or of a kernel.
struct launch {
  verdict outcome = verdict::none;
  // There is an image for `cubin` and `jit`.
  std::optional<image> loaded = {};
  lack_of_code lack = lack_of_code::plain;
  // The image is that of the device link that took the module.
  bool is_from_link = false;

  auto fields() const { return std::tie(outcome, loaded, lack, is_from_link); }
  bool operator<(const launch& other) const { return fields() < other.fields(); }
};

// The judge fills in a table's cells. It takes modules by their index in the file, and opens an
// image only where the headers cannot tell.
class judge {
 public:
  // Throws `unreadable`, as does launch_on().
  judge(const built_file& file, const unpacker& images);

  // A device link does not stand for itself if the file has its relocatable modules.
  bool stands_for_itself(std::size_t module) const { return !has_members_[module]; }
  const std::vector<image>& codes(std::size_t module) const { return codes_[module]; }
  // Returns the device link that took the module. Without one, its own images decide where it runs.
  std::optional<std::size_t> link_of(std::size_t module) const { return link_[module]; }
  launch launch_on(std::size_t module, capability gpu);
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
