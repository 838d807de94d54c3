// Finds the CUDA modules of an object, program, shared library, static archive, fatbin or cubin,
// for Linux or Windows. A module is one fatbin, which nvcc makes for each source file and each
// device link.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/binary/fatbin.hpp"

namespace smfit::binary {

enum class module_role : unsigned char {
  // Such a module is built without RDC and lies in .nv_fatbin. The driver loads it by itself.
  whole,
  // Such a module is built with RDC and lies in __nv_relfatbin.
  relocatable,
  // Such a module comes from a device link and lies in .nv_fatbin.
  linked,
};

struct cuda_module : fatbin {
  module_role role = module_role::whole;
  // With --enable-tile, a source file has a second module, for its tile kernels.
  bool has_tile_code = false;
  // No host code registers an embedded module. It lies among data, for the driver API.
  bool is_embedded = false;
  // This is false where the host code is known to register no kernel and no variable.
  bool may_have_stubs = true;
  // In a static archive, this is the name of its member.
  std::string_view member;
  // A device link in the same file was given this relocatable module.
  bool in_device_link = false;
  // This is that link's index among the modules. With several links, a file does not always tell.
  std::optional<std::size_t> linked_into;
};

struct built_file {
  std::string_view bytes;
  std::vector<cuda_module> modules;
  // These members of a static archive cannot be read. Each is given as "<member>: <cause>".
  std::vector<std::string> damaged_members;
  // These parts cannot be looked into.
  std::vector<std::string> unchecked_members;
  // These are the plans that smfit put there, as JSON.
  std::vector<std::string_view> plans;
  // Whether it is a program, shared library or static archive, and so holds a whole target.
  bool is_target = false;
  // Whether it has no host code, as a cubin has none.
  bool is_bare = true;
  bool has_lost_fatbins = false;
  bool has_amd_code = false;
};

// This says what to do where host code registers a fatbin that is not there.
enum class on_loss : unsigned char { fail, go_on };
inline constexpr const char* lost_fatbin = "its host code registers a fatbin that is not there";

// Whether the first bytes are those of a built file.
bool is_built_file(std::string_view bytes);

// Finds the modules, and unpacks nothing. A file of another kind may be PTX, or hold fatbins and
// cubins. Throws `unreadable`.
built_file read_built_file(std::string_view bytes, on_loss loss = on_loss::fail);

}  // namespace smfit::binary
