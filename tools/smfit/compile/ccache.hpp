// Puts ccache in front of `smfit compile`. By itself ccache keys nvcc on the text of one pass, and
// so gives stale objects. Only its depend mode sees the files of every pass.
#pragma once

#include <optional>
#include <string>

#include "compile/choices.hpp"
#include "nvcc/invocation.hpp"

namespace smfit::compile {

// ccache runs this program with the compiler's command alone. Then this variable has the options of
// `smfit compile`, as a JSON list.
inline constexpr const char* options_variable = "SMFIT_INTERNAL_COMPILE_OPTIONS";

// An nvcc that is a link to ccache or sccache becomes that cache, before the next nvcc on the path.
nvcc::invocation with_linked_cache_named(nvcc::invocation command);

// Lets ccache look the compile up, and run this program with `options` on a miss. Returns nothing
// where ccache could not see all that the compile reads.
std::optional<os::process_result> run_through_ccache(const nvcc::invocation& command,
                                                     const nvcc::word_list& options,
                                                     const choices& chosen);

// Takes out the word that run_through_ccache() has added for ccache's key.
nvcc::word_list without_ccache_key(const nvcc::word_list& command);

// Whether ccache has started this program as if it were a compiler, as in `ccache smfit compile`.
bool is_taken_for_a_compiler();

}  // namespace smfit::compile
