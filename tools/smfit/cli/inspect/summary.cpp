// A row for each file, for a package or folder with several.
#include <algorithm>
#include <map>

#include "cli/inspect/output.hpp"

namespace smfit::inspect {
namespace {

using namespace check;

// Runs of the GPUs with such a verdict, as "7.5-9.0 12.0+". Tegra parts would break up every run,
// so one is named only if a cubin is its own.
std::string gpu_runs(const file_report& file, verdict wanted) {
  std::vector<std::string> runs;
  std::vector<std::string> tegra;
  std::string first;
  bool in_run = false;
  for (const gpu_result& result : file.gpus) {
    const std::string name = name_of(result.gpu);
    if (is_tegra(result.gpu)) {
      const auto is_own = [](const image& code) { return is_tegra(code.arch.gpu); };
      if (result.outcome == wanted &&
          std::any_of(result.loads.begin(), result.loads.end(), is_own)) {
        tegra.push_back(name);
      }
    } else if (result.outcome != wanted) {
      in_run = false;
    } else if (in_run) {
      runs.back() = first;
      runs.back() += result.gpu == later_gpus ? "+" : '-' + name;
    } else {
      runs.push_back(first = name);
      in_run = true;
    }
  }
  runs.insert(runs.end(), tegra.begin(), tegra.end());
  return util::join(runs, " ");
}

// The newest that any GPU with cubins needs, or any with PTX.
std::string driver_cell(const file_report& file, bool jit) {
  std::optional<driver_need> need;
  for (const gpu_result& result : file.gpus) {
    if (!result.loads.empty() && result.loads_ptx() == jit) {
      if (!result.driver) {
        return "?";
      }
      need = need.value_or(*result.driver);
      need->raise_to(*result.driver);
    }
  }
  return need ? need->name() : "";
}

}  // namespace

util::table summary_table(const std::vector<const file_report*>& files) {
  constexpr std::size_t most_rows = 30;
  struct totals {
    std::vector<std::string> cells;
    std::vector<std::string> names;
    std::size_t modules = 0;
    std::uint64_t bytes = 0;
  };
  std::vector<totals> all;
  std::map<std::vector<std::string>, std::size_t> places;
  for (const file_report* file : files) {
    const std::vector<std::string> cells{
        gpu_runs(*file, verdict::cubin),   gpu_runs(*file, verdict::jit),
        gpu_runs(*file, verdict::partial), gpu_runs(*file, verdict::unknown),
        driver_cell(*file, false),         driver_cell(*file, true)};
    const bool shares = files.size() > most_rows && file->is_bare;
    const std::size_t place = shares ? places.emplace(cells, all.size()).first->second : all.size();
    totals& row = place < all.size() ? all[place] : all.emplace_back();
    row.cells = cells;
    row.names.push_back(file->name() + (file->is_dependency ? " (dependency)" : ""));
    row.modules += file->modules;
    for (const image_total& total : file->images) {
      row.bytes += total.bytes;
    }
  }
  util::table rows{{"file", "modules", "GPU code", "cubin", "jit", "partial", "unknown", "driver",
                    "driver for jit"}};
  for (const totals& row : all) {
    const std::size_t count = row.names.size();
    rows.push_back({count == 1
                        ? row.names.front()
                        : common_pattern(row.names) + " (" + util::counted(count, "file") + ')',
                    std::to_string(row.modules), util::byte_size(row.bytes)});
    rows.back().insert(rows.back().end(), row.cells.begin(), row.cells.end());
  }
  for (std::size_t column = rows.front().size(); column-- > 0;) {
    if (std::all_of(rows.begin() + 1, rows.end(),
                    [column](const auto& row) { return row[column].empty(); })) {
      for (auto& row : rows) {
        row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
      }
    }
  }
  return rows;
}

}  // namespace smfit::inspect
