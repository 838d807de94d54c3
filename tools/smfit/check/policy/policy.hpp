// What a packager says is meant. See docs/policy.md.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "smfit/arch.hpp"
#include "util/finding.hpp"

namespace smfit::policy {

struct rule {
  // `only` and `gap all` are gaps for every GPU but those listed.
  enum class kind : unsigned char { gap, gap_elsewhere, code, any, any_for_each_kernel };

  kind what = kind::gap;
  std::size_t line = 0;
  std::vector<capability> gpus;
  std::string files;
  // With none, the rule is for all the code of its files.
  std::vector<std::string> kernels;
  // The most kernels of a gap, or the fewest files with code.
  std::optional<std::size_t> count;

  bool is_gap() const { return what == kind::gap || what == kind::gap_elsewhere; }
  bool is_gap_for(capability gpu) const;
  bool is_for_file(std::string_view name) const;
  // An empty symbol stands for code that has no kernel.
  bool is_for_kernel(const std::string& symbol) const;
};

struct policy {
  std::string path;
  std::vector<image> required;
  std::vector<rule> rules;

  // For `diff`. A rule with a count describes gaps that are there, and accepts no further one.
  // Where the kernel is not known, a rule that names kernels accepts nothing.
  bool accepts_loss(capability gpu, std::string_view file,
                    const std::optional<std::string>& symbol) const;
  util::finding about(const rule& each, const std::string& message) const;
};

// These throw util::error, with the line.
policy parse_policy(std::string_view text, const std::string& path);
policy read_policy(const std::string& path);

}  // namespace smfit::policy
