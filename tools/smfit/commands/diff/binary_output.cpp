#include <algorithm>
#include <cstring>

#include "commands/diff/binaries.hpp"
#include "common/json_list.hpp"
#include "common/page.hpp"

namespace smfit::diff {
namespace {

using judgement::gpu_result;

std::string verdict_cell(const gpu_result& result) {
  std::string cell = judgement::name_of(result.outcome);
  if (result.outcome == judgement::verdict::partial) {
    cell += " (" + std::to_string(result.modules_without_code) + " without code)";
  }
  return cell + (result.driver ? ", driver " + result.driver->name() : "");
}

std::string change_cell(const verdict_change& change) {
  if (std::strcmp(change.kind, "lost") == 0) {
    return "LOSES CODE";
  }
  std::string words = change.kind;
  std::replace(words.begin(), words.end(), '-', ' ');
  return words == "newer driver"
             ? words + ": " + change.after.driver.value_or(judgement::driver_need()).reason()
             : words;
}

void add_library(cli::page& out, const library_difference& file) {
  const auto name = [&out](const std::string& path) {
    return path.empty() ? "nothing" : out.name(path);
  };
  out.add_paragraph(name(file.before) + " to " + name(file.after) + ": GPU code from " +
                    cli::byte_size(file.bytes_before) + " to " + cli::byte_size(file.bytes_after));
  cli::table rows{{"GPU", "before", "after", "change"}};
  for (const verdict_change& change : file.gpus) {
    const std::vector<std::string> row{judgement::name_of(change.gpu), verdict_cell(change.before),
                                       verdict_cell(change.after), change_cell(change)};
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
    rows.push_back({kernel.before > 0 ? cli::byte_size(kernel.before) : "new",
                    cli::byte_size(kernel.after), out.name(kernel.name)});
  }
  if (!file.kernels.empty()) {
    out.add_table(rows, "rr");
  }
}

std::string quoted_gpu(capability gpu) { return cli::json_string(judgement::name_of(gpu)); }

std::string side_json(const gpu_result& result) {
  return R"({"verdict": )" + cli::json_string(judgement::name_of(result.outcome)) +
         R"(, "modules_without_code": )" + std::to_string(result.modules_without_code) +
         R"(, "driver": )" +
         (result.driver ? cli::json_string(result.driver->cuda.text()) : "null") + '}';
}

std::string library_json(const library_difference& file) {
  const auto side = [](const std::string& path, std::uint64_t bytes) {
    return path.empty() ? "null"
                        : R"({"path": )" + cli::json_string(path) + R"(, "gpu_bytes": )" +
                              std::to_string(bytes) + '}';
  };
  const auto change_json = [](const verdict_change& change) {
    return R"({"gpu": )" + quoted_gpu(change.gpu) + R"(, "change": ")" + change.kind +
           R"(", "before": )" + side_json(change.before) + R"(, "after": )" +
           side_json(change.after) + '}';
  };
  const auto growth_json = [](const kernel_growth& kernel) {
    return R"({"name": )" + cli::json_string(kernel.name) + R"(, "before": )" +
           std::to_string(kernel.before) + R"(, "after": )" + std::to_string(kernel.after) + '}';
  };
  return R"({"before": )" + side(file.before, file.bytes_before) + R"(, "after": )" +
         side(file.after, file.bytes_after) +
         ",\n    \"gpus\": " + cli::json_list(file.gpus, change_json, "      ") +
         ",\n    \"kernels\": " + cli::json_list(file.kernels, growth_json, "      ") + '}';
}

}  // namespace

std::string as_text(const binary_difference& found, bool is_markdown) {
  cli::page out(is_markdown);
  for (const library_difference& file : found.files) {
    add_library(out, file);
  }
  out.add_paragraph(found.lost.empty()
                        ? "No GPU loses code."
                        : "GPUs lose code: " + judgement::names_of(found.lost) + '.');
  return out.text();
}

std::string as_json(const binary_difference& found) {
  return "{\"version\": 1, \"compared\": \"binaries\",\n \"only_gpus\": " +
         (found.only_gpus ? cli::json_list(*found.only_gpus, quoted_gpu) : "null") +
         ",\n \"lost\": " + cli::json_list(found.lost, quoted_gpu) +
         ",\n \"files\": " + cli::json_list(found.files, library_json, "   ") +
         ",\n \"warnings\": " + cli::json_list(found.warnings, cli::json_string) + "}\n";
}

}  // namespace smfit::diff
