#include "formats/ptx/kernels.hpp"

#include "formats/binary/names.hpp"
#include "formats/ptx/effects.hpp"

namespace smfit::ptx {
namespace {

bool is_kernel(const symbol& each) { return each.kind == symbol_kind::kernel && each.code; }

}  // namespace

bool has_only_idle_kernels(std::string_view text) {
  const module file(text);
  effects of(file);
  bool has_any = false;
  for (const symbol& each : file.symbols()) {
    if (is_kernel(each) && !binary::is_helper_kernel(each.name)) {
      if (!of.does_nothing(each)) {
        return false;
      }
      has_any = true;
    }
  }
  return has_any;
}

}  // namespace smfit::ptx
