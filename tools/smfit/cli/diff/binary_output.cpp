#include <algorithm>

#include "cli/diff/output.hpp"
#include "util/page.hpp"

namespace smfit::cli {
namespace {

using namespace diff;
using check::gpu_result;
using util::json;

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

std::string change_cell(const verdict_change& change) {
  if (change.kind <= change_kind::accepted) {
    return change.kind == change_kind::lost ? "LOSES CODE" : "loses code, as the policy accepts";
  }
  if (change.from && change.to) {
    return to_string(*change.from) + " becomes " + to_string(*change.to);
  }
  std::string words = name_of(change.kind);
  std::replace(words.begin(), words.end(), '-', ' ');
  return change.kind == change_kind::newer_driver
             ? words + ": " + change.after.driver.value_or(check::driver_need()).reason()
             : words;
}

std::string kernels_cell(const util::page& out, const verdict_change& change) {
  constexpr std::size_t longest_name = 80;
  if (change.sample.empty()) {
    return "";
  }
  const std::string& first = change.sample.front();
  return out.name(first.substr(0, longest_name) + (first.size() > longest_name ? "..." : "")) +
         (change.kernels > 1 ? " and " + std::to_string(change.kernels - 1) + " more" : "");
}

void add_library(util::page& out, const library_difference& file) {
  const auto name = [&out](const std::string& path) {
    return path.empty() ? "nothing" : out.name(path);
  };
  out.add_paragraph(name(file.before) + " to " + name(file.after) + ": GPU code from " +
                    util::byte_size(file.bytes_before) + " to " +
                    util::byte_size(file.bytes_after));
  util::table rows{{"GPU", "before", "after", "change", "kernels"}};
  for (const verdict_change& change : file.gpus) {
    const std::vector<std::string> row{check::name_of(change.gpu), verdict_cell(change.before),
                                       verdict_cell(change.after), change_cell(change),
                                       kernels_cell(out, change)};
    const auto alike = std::find_if(rows.begin(), rows.end(), [&row](const auto& other) {
      return std::equal(row.begin() + 1, row.end(), other.begin() + 1);
    });
    if (alike == rows.end()) {
      rows.push_back(row);
    } else {
      alike->front() += ' ' + row.front();
    }
  }
  if (!file.gpus.empty()) {
    out.add_table(rows);
  }
  rows = {{"before", "after", "kernels that grew"}};
  for (const kernel_growth& kernel : file.kernels) {
    rows.push_back({kernel.before > 0 ? util::byte_size(kernel.before) : "new",
                    util::byte_size(kernel.after), out.name(kernel.name)});
  }
  if (!file.kernels.empty()) {
    out.add_table(rows, "rr");
  }
}

json side_json(const gpu_result& result, const std::optional<image>& loaded) {
  return json::object(
      {{"verdict", check::name_of(result.outcome)},
       {"modules_without_code", result.modules_without_code},
       {"driver", json::text_or_null(result.driver ? result.driver->cuda.text() : "")},
       {"image", json::text_or_null(loaded ? to_string(*loaded) : "")}});
}

json library_json(const library_difference& file) {
  const auto file_json = [](const std::string& path, std::uint64_t bytes) {
    return path.empty() ? json() : json::object({{"path", path}, {"gpu_bytes", bytes}});
  };
  const auto change_json = [](const verdict_change& change) {
    return json::object({{"gpu", check::name_of(change.gpu)},
                         {"change", name_of(change.kind)},
                         {"before", side_json(change.before, change.from)},
                         {"after", side_json(change.after, change.to)},
                         {"kernel_count", change.kernels},
                         {"kernels", change.sample}});
  };
  const auto growth_json = [](const kernel_growth& kernel) {
    return json::object(
        {{"name", kernel.name}, {"before", kernel.before}, {"after", kernel.after}});
  };
  return json::object({{"before", file_json(file.before, file.bytes_before)},
                       {"after", file_json(file.after, file.bytes_after)},
                       {"gpus", json::list(file.gpus, change_json)},
                       {"kernels", json::list(file.kernels, growth_json)}});
}

}  // namespace

std::string as_text(const binary_difference& found, bool is_markdown) {
  util::page out(is_markdown);
  // Among many files, those that lose code come first, and those without a change are left out.
  constexpr std::size_t most_files = 30;
  std::vector<const library_difference*> shown;
  for (const library_difference& file : found.files) {
    if (found.files.size() <= most_files || !file.gpus.empty() || !file.kernels.empty()) {
      shown.push_back(&file);
    }
  }
  if (shown.size() > most_files) {
    std::stable_partition(shown.begin(), shown.end(), [](const library_difference* file) {
      return std::any_of(file->gpus.begin(), file->gpus.end(), [](const verdict_change& change) {
        return change.kind == change_kind::lost;
      });
    });
  }
  for (std::size_t at = 0; at < std::min(shown.size(), most_files); ++at) {
    add_library(out, *shown[at]);
  }
  if (shown.size() > most_files) {
    out.add_paragraph("--json also has the changes in " +
                      util::counted(shown.size() - most_files, "more file") + '.');
  }
  out.add_paragraph(found.lost.empty() ? "No GPU loses code."
                                       : "GPUs lose code: " + check::names_of(found.lost) + '.');
  return out.text();
}

std::string as_json(const binary_difference& found) {
  return json::object(
             {{"version", 1},
              {"compared", "binaries"},
              {"only_gpus", found.only_gpus ? check::names_json(*found.only_gpus) : json()},
              {"lost", check::names_json(found.lost)},
              {"files", json::list(found.files, library_json)},
              {"warnings", found.warnings}})
      .document();
}

}  // namespace smfit::cli
