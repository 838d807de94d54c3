// Writes the difference between two binaries as text, Markdown and JSON.
#include <algorithm>
#include <set>

#include "cli/diff/output.hpp"
#include "util/page.hpp"

namespace smfit::cli {
namespace {

using namespace diff;
using namespace util;
using check::gpu_result;

std::string verdict_cell(const gpu_result& result) {
  std::string cell = check::name_of(result.outcome);
  if (result.outcome == check::verdict::partial) {
    cell += " (" + std::to_string(result.modules_without_code) + " without code)";
  }
  return cell + (result.driver ? ", driver " + result.driver->name() : "");
}

const char* name_of(change_kind kind) {
  constexpr const char* names[] = {"lost",     "accepted",    "gained",       "to-ptx",
                                   "to-cubin", "other-image", "newer-driver", "older-driver"};
  return names[static_cast<int>(kind)];
}

std::string change_cell(const kernel_change& change, const gpu_result& after) {
  if (change.kind <= change_kind::accepted) {
    return change.kind == change_kind::lost ? "LOSES CODE" : "loses code, as the policy accepts";
  }
  if (change.from && change.to) {
    return to_string(*change.from) + " becomes " + to_string(*change.to);
  }
  std::string words = name_of(change.kind);
  std::replace(words.begin(), words.end(), '-', ' ');
  return change.kind == change_kind::newer_driver && after.driver
             ? words + ": " + after.driver->reason()
             : words;
}

std::string without_symbol(const std::string& label) { return label.substr(0, label.find(" _Z")); }

std::string first_of(const page& out, const std::vector<std::string>& names, std::size_t count) {
  constexpr std::size_t longest_name = 80;
  return names.empty() ? ""
                       : out.name(without_symbol(names.front()), longest_name) +
                             (count > 1 ? " and " + std::to_string(count - 1) + " more" : "");
}

void add_library(page& out, const library_difference& file) {
  const auto name = [&out](const std::string& path) {
    return path.empty() ? "nothing" : out.name(path);
  };
  out.add_paragraph(name(file.before) + " to " + name(file.after) + ": GPU code from " +
                    byte_size(file.bytes_before) + " to " + byte_size(file.bytes_after));
  table rows{{"GPU", "before", "after", "change", "kernels"}};
  for (const gpu_difference& gpu : file.gpus) {
    for (const kernel_change& change : gpu.changes) {
      add_or_merge(
          rows, {check::name_of(gpu.before.gpu), verdict_cell(gpu.before), verdict_cell(gpu.after),
                 change_cell(change, gpu.after), first_of(out, change.kernels, change.count)});
    }
  }
  out.add_table(rows);
  if (!file.changed.empty()) {
    constexpr std::size_t most_names = 5;
    out.add_paragraph("Kernels that changed, and live on under their names for the same GPUs: " +
                      std::to_string(file.changed.size()) + ", such as");
    std::set<std::string> shown;
    for (std::size_t at = 0; at < file.changed.size() && shown.size() < most_names; ++at) {
      const std::string label = without_symbol(file.changed[at]);
      if (shown.insert(label).second) {
        out.add_item(out.name(label, 400));
      }
    }
  }
  rows = {{"before", "after", "kernels that grew"}};
  for (const kernel_growth& kernel : file.grown) {
    rows.push_back({kernel.before > 0 ? byte_size(kernel.before) : "new", byte_size(kernel.after),
                    out.name(kernel.name, 160)});
  }
  out.add_table(rows, "rr");
}

json side_json(const gpu_result& result, const std::optional<image>& loaded) {
  return json::object(
      {{"verdict", check::name_of(result.outcome)},
       {"modules_without_code", result.modules_without_code},
       {"driver", json::text_or_null(result.driver ? result.driver->cuda.text() : "")},
       {"image", json::spelled(loaded)}});
}

json change_json(const kernel_change& change) {
  return json::object({{"change", name_of(change.kind)},
                       {"kernel_count", change.count},
                       {"kernels", change.kernels}});
}

json gpu_json(const gpu_difference& gpu) {
  const kernel_change& first = gpu.changes.front();
  const std::vector<kernel_change> lesser_changes(gpu.changes.begin() + 1, gpu.changes.end());
  json object = change_json(first);
  object.add("gpu", check::name_of(gpu.before.gpu))
      .add("before", side_json(gpu.before, first.from))
      .add("after", side_json(gpu.after, first.to))
      .add("other_changes", json::list(lesser_changes, change_json));
  return object;
}

json library_json(const library_difference& file) {
  const auto file_json = [](const std::string& path, std::uint64_t bytes) {
    return path.empty() ? json() : json::object({{"path", path}, {"gpu_bytes", bytes}});
  };
  const auto growth_json = [](const kernel_growth& kernel) {
    return json::object(
        {{"name", kernel.name}, {"before", kernel.before}, {"after", kernel.after}});
  };
  return json::object({{"before", file_json(file.before, file.bytes_before)},
                       {"after", file_json(file.after, file.bytes_after)},
                       {"gpus", json::list(file.gpus, gpu_json)},
                       {"changed", file.changed},
                       {"kernels", json::list(file.grown, growth_json)}});
}

}  // namespace

std::string as_text(const binary_difference& difference, bool is_markdown) {
  page out(is_markdown);
  // Among many files, those that lose code come first, and those without a change are left out.
  constexpr std::size_t most_files = 30;
  std::vector<const library_difference*> shown;
  for (const library_difference& file : difference.files) {
    if (difference.files.size() <= most_files || !file.gpus.empty() || !file.grown.empty() ||
        !file.changed.empty()) {
      shown.push_back(&file);
    }
  }
  if (shown.size() > most_files) {
    std::stable_partition(shown.begin(), shown.end(), [](const library_difference* file) {
      return any_of(file->gpus, [](const gpu_difference& gpu) {
        return gpu.changes.front().kind == change_kind::lost;
      });
    });
  }
  for (std::size_t at = 0; at < std::min(shown.size(), most_files); ++at) {
    add_library(out, *shown[at]);
  }
  if (shown.size() > most_files) {
    out.add_paragraph("--json also has the changes in " +
                      counted(shown.size() - most_files, "more file") + '.');
  }
  out.add_paragraph(difference.lost.empty()
                        ? "No GPU loses code."
                        : "GPUs lose code: " + check::names_of(difference.lost) + '.');
  return out.text();
}

std::string as_json(const binary_difference& difference) {
  const auto& only_gpus = difference.only_gpus;
  return json::object({{"version", 1},
                       {"compared", "binaries"},
                       {"only_gpus", only_gpus ? check::names_json(*only_gpus) : json()},
                       {"lost", check::names_json(difference.lost)},
                       {"downgraded", check::names_json(difference.downgraded)},
                       {"files", json::list(difference.files, library_json)},
                       {"suggested_rules", difference.gone_rules},
                       {"warnings", difference.warnings}})
      .document();
}

}  // namespace smfit::cli
