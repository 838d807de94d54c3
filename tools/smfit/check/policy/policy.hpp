// Reads a policy, in which a packager says what is meant. docs/policy.md has the format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/requirements.hpp"
#include "util/finding.hpp"

namespace smfit::policy {

// A choice has the GPUs that a rule is for.
struct gpu_choice {
  std::vector<capability> listed;
  // This GPU and all later ones count as listed.
  std::optional<capability> from;
  // The rule is for the GPUs that are not listed, as `only` and `all` are.
  bool is_inverted = false;

  bool has(capability gpu) const;
};

// A line with several patterns of kernels gives one rule for each, so that each is judged alone.
struct rule {
  enum class kind : unsigned char { gap, jit, gone, code, any, any_for_each_kernel };

  kind what = kind::gap;
  std::size_t line = 0;
  gpu_choice gpus;
  std::string files;
  // Without a kernel, the rule is for all the code of its files.
  std::string kernel;
  bool is_literal = false;
  // The rule is only for the copies in modules that also hold this kernel.
  std::string beside;
  // This is the most kernels that the line accepts, or the fewest files with code.
  std::optional<std::size_t> count;
  // A comment stands on the line or just above it.
  bool has_comment = false;

  // A rule with a count describes gaps that are there, and so accepts no loss in a comparison.
  bool accepts_loss(capability gpu) const { return what == kind::gap && !count && gpus.has(gpu); }
};

struct policy {
  std::string path;
  std::string text;
  // Only the entries, no_jit and the driver are set.
  check::requirements required;
  std::vector<rule> rules;

  util::finding about(const rule& subject, const std::string& message) const;
};

// These throw util::error, with the line.
policy parse_policy(std::string_view text, const std::string& path);
policy read_policy(const std::string& path);

}  // namespace smfit::policy
