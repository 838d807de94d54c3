#include "nvcc/not_for_us.hpp"

#include "util/text.hpp"

namespace smfit::nvcc {
namespace {

std::string clause_for(plain_reason why, const std::string& detail) {
  switch (why) {
    case plain_reason::other_program:
      return util::in_quotes(detail) + " is not nvcc, ccache or sccache";
    case plain_reason::no_object:
      return "it does not compile to an object";
    case plain_reason::not_one_source:
      return "it does not compile one CUDA source to an object";
    case plain_reason::option:
      return "it has the option " + detail;
    case plain_reason::lto:
      return "it is compiled for LTO";
    case plain_reason::shell_character:
      return "one of its arguments has a character that a shell would expand";
    case plain_reason::escaped_path:
      return "the preprocessor has escaped a character of " + util::in_quotes(detail);
    case plain_reason::dry_run_failed:
      return "nvcc's dry run has failed" + (detail.empty() ? "" : ": " + detail);
    case plain_reason::unproved_release:
      return "smfit's tests have not proved it on CUDA " + detail;
    case plain_reason::unknown_step:
      return "nvcc has a step that smfit does not know: " + util::in_quotes(detail);
    case plain_reason::unknown_architecture:
      return util::in_quotes(detail) + " is not an architecture that smfit knows";
    case plain_reason::no_such_pass:
      return "nvcc has no pass for " + detail;
    case plain_reason::tool_not_on_path:
      return util::in_quotes(detail) + " is not on nvcc's path";
    case plain_reason::cannot_write:
      return util::in_quotes(detail) + " cannot be written";
    case plain_reason::more_after_front_end:
      return "cicc has written more after its front end than smfit knows of";
    case plain_reason::lent_ptx_refused:
      return "ptxas refuses the PTX of a lower pass";
    case plain_reason::fatbinary_failed:
      return "fatbinary has failed";
    case plain_reason::data_beside_fatbin:
      break;
  }
  return "its host code puts data of its own beside the fatbin";
}

}  // namespace

not_for_us::not_for_us(plain_reason reason, const std::string& detail)
    : util::error(clause_for(reason, detail)), why(reason) {}

}  // namespace smfit::nvcc
