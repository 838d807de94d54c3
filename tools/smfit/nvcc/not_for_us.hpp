// For these reasons smfit leaves a compile to plain nvcc.
#pragma once

#include <string>

#include "util/error.hpp"

namespace smfit::nvcc {

enum class plain_reason : unsigned char {
  other_program,
  no_object,
  not_one_source,
  option,
  lto,
  shell_character,
  escaped_path,
  dry_run_failed,
  unproved_release,
  unknown_step,
  unknown_architecture,
  no_such_pass,
  tool_not_on_path,
  cannot_write,
  more_after_front_end,
  lent_ptx_refused,
  fatbinary_failed,
  data_beside_fatbin,
};

// The message is a clause that can follow "plain nvcc runs, as".
struct not_for_us : util::error {
  // `detail` is the option, path, step or the like that the reason is about.
  explicit not_for_us(plain_reason reason, const std::string& detail = "");

  plain_reason why;
};

}  // namespace smfit::nvcc
