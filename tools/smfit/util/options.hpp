// Reads a command's arguments.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace smfit::util {

enum class takes : unsigned char { nothing, value, values };

// `values` is one value each time, for an option that may be repeated.
struct option {
  std::string_view name;
  takes what = takes::nothing;
};

// With `last`, the first operand ends the options, as it must for a command line to run.
enum class operands_are : unsigned char { anywhere, last };

class parsed_options {
 public:
  // Reads "--name value" and "--name=value". "--" ends the options. Throws usage_error, and
  // help_requested for -h and --help.
  parsed_options(const std::vector<std::string>& arguments, std::initializer_list<option> known,
                 operands_are order = operands_are::anywhere);

  bool has(std::string_view name) const { return value(name).has_value(); }
  std::optional<std::string> value(std::string_view name) const;
  std::vector<std::string> values(std::string_view name) const;
  // Throws usage_error if both options are given.
  void refuse_both(const std::string& first, const std::string& second) const;
  const std::vector<std::string>& operands() const { return operands_; }

 private:
  std::vector<std::pair<std::string, std::string>> given_;
  std::vector<std::string> operands_;
};

// Reads a size such as 100M, 1.5GiB or 4096. The units are powers of 1,024 however they are
// spelled. Throws usage_error, which names the `setting`.
std::uint64_t bytes_in(const std::string& typed, const std::string& setting);

}  // namespace smfit::util
