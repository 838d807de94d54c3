// Finds the oldest driver that loads a module. docs/inspect.md has the rules and their sources.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/binary/modules.hpp"
#include "formats/binary/unpacker.hpp"
#include "util/version.hpp"

namespace smfit::check {

using util::version;

struct driver_need {
  // Among causes that need the same driver, the first is named.
  enum class cause : unsigned char { toolkit, compression, concat, ptx, tile_ir };

  // A driver goes by the newest CUDA release that it supports.
  version cuda;
  cause why = cause::toolkit;
  // The detail is the toolkit's release, or the version of the PTX or Tile IR.
  version detail;

  // The name is such as "550 (CUDA 12.4)".
  std::string name() const;
  std::string reason() const;
  // The branch is such as 550, if smfit knows it.
  std::optional<int> branch() const;
  void raise_to(const driver_need& need);
};

// These read gpus.def. They give nothing for an unknown GPU, or one that all known drivers run.
std::optional<driver_need> first_driver_for(capability gpu);
std::optional<driver_need> last_driver_for(capability gpu);

// This is what modules need of the driver, beyond their toolkit's major.
struct module_needs {
  driver_need always;
  // This applies where the driver compiles their PTX or Tile IR.
  driver_need to_compile;

  void raise_to(const module_needs& need) {
    always.raise_to(need.always);
    to_compile.raise_to(need.to_compile);
  }
};

module_needs needs_of(const binary::fatbin& module);

// Returns the newest release that compiled any of the file, as far as it tells. It opens one cubin
// of each form. With `thorough` it opens one of each module whose headers leave the major open, and
// may call cuobjdump.
std::optional<version> toolkit_of(const binary::built_file& file, const binary::unpacker& images,
                                  bool thorough);

// This is a driver as a user names it.
struct named_driver {
  version cuda;
  // The driver is past the branches that smfit knows, so `cuda` is only a lower bound.
  bool may_be_newer = false;
  std::string name;
};

// Takes "12.4", "550" or "550.54.14". Throws util::error.
named_driver read_driver(std::string_view text);

}  // namespace smfit::check
