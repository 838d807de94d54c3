// The CUDA modules of a built file: an object, program, shared library, static archive, fatbin or
// cubin, for Linux or Windows. A module is one fatbin, which nvcc makes for each source file and
// each device link.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/binary/fatbin.hpp"

namespace smfit::binary {

enum class module_role : unsigned char {
  // From a file built without RDC, in .nv_fatbin. The driver loads it by itself.
  whole,
  // From a file built with RDC, in __nv_relfatbin.
  relocatable,
  // From a device link, in .nv_fatbin.
  linked,
};

struct cuda_module : fatbin {
  module_role role = module_role::whole;
  // With --enable-tile, a source file has a second module, for its tile kernels.
  bool has_tile_code = false;
  // No host code registers it. It lies among data, for the driver API.
  bool is_embedded = false;
  // False where the host code is known to register no kernel and no variable.
  bool may_have_stubs = true;
  // The name of its member, in a static archive.
  std::string_view member;
  // For a relocatable module: whether a device link in the same file was given it.
  bool in_device_link = false;
  // That link's index among the modules. With several links, a file does not always tell.
  std::optional<std::size_t> linked_into;

  // Sorted, without repeats.
  std::vector<image> codes() const;
};

struct built_file {
  std::string_view bytes;
  std::vector<cuda_module> modules;
  // The members of a static archive that cannot be read, each as "<member>: <cause>".
  std::vector<std::string> damaged_members;
  // The parts of it that cannot be looked into.
  std::vector<std::string> unchecked_members;
  // The plans that smfit put there, as JSON.
  std::vector<std::string_view> plans;
  // Whether it is a program, shared library or static archive, and so holds a whole target.
  bool is_target = false;
  // Whether it has no host code, as a cubin has none.
  bool is_bare = true;
  bool has_lost_fatbins = false;
  bool has_amd_code = false;
};

// What to do where host code registers a fatbin that is not there.
enum class on_loss : unsigned char { fail, go_on };
inline constexpr const char* lost_fatbin = "its host code registers a fatbin that is not there";

// Judges by the first bytes.
bool is_built_file(std::string_view bytes);

// It unpacks nothing. A file of another kind may be PTX, or hold fatbins and cubins. Throws
// `unreadable`.
built_file read_built_file(std::string_view bytes, on_loss loss = on_loss::fail);

}  // namespace smfit::binary
