// Sums up a package or folder that has many files.
#include <algorithm>
#include <map>

#include "cli/inspect/output.hpp"

namespace smfit::cli {
namespace {

using namespace check;

// Returns the GPUs with such a verdict in runs, as "7.5-9.0 12.0+". Tegra parts would break up
// every run, so one is named only if a cubin is its own.
std::string gpu_runs(const file_report& report, verdict kind) {
  std::vector<std::string> runs;
  std::vector<std::string> tegra;
  std::string first;
  bool in_run = false;
  for (const gpu_result& result : report.gpus) {
    const std::string name = name_of(result.gpu);
    if (is_tegra(result.gpu)) {
      const auto is_own = [](const image& code) { return is_tegra(code.arch.gpu); };
      if (result.outcome == kind && util::any_of(result.loads, is_own)) {
        tegra.push_back(name);
      }
    } else if (result.outcome != kind) {
      in_run = false;
    } else if (in_run) {
      runs.back() = first;
      runs.back() += result.gpu == later_gpus ? "+" : '-' + name;
    } else {
      runs.push_back(first = name);
      in_run = true;
    }
  }
  util::append(runs, tegra);
  return util::join(runs, " ");
}

// Returns the newest driver that any GPU with cubins needs, or that any with PTX needs.
std::string driver_cell(const file_report& report, bool jit) {
  std::optional<driver_need> need;
  for (const gpu_result& result : report.gpus) {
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

// Returns a pattern that fits all these paths, such as "cubins/*.cubin".
std::string common_pattern(const std::vector<std::string>& paths) {
  const std::string start = util::common_start(paths);
  const std::size_t dot = paths.front().rfind('.');
  const std::string ending =
      dot != std::string::npos && dot >= start.size() ? paths.front().substr(dot) : "";
  const auto ends_alike = [&](const std::string& path) { return ends_with(path, ending); };
  return start + '*' + (util::all_of(paths, ends_alike) ? ending : "");
}

}  // namespace

std::vector<util::finding> by_cause(const std::vector<util::finding>& findings) {
  constexpr std::size_t most_apart = 3;
  std::map<std::string_view, std::vector<std::string>> paths_of;
  for (const util::finding& each : findings) {
    paths_of[each.message].push_back(each.path);
  }
  std::vector<util::finding> merged;
  for (const util::finding& each : findings) {
    const std::vector<std::string>& paths = paths_of[each.message];
    if (paths.size() <= most_apart) {
      merged.push_back(each);
    } else if (paths.front() == each.path) {
      merged.push_back({common_pattern(paths),
                        each.message + " (in " + util::counted(paths.size(), "file") +
                            ", such as " + each.path.substr(each.path.rfind('/') + 1) + ')'});
    }
  }
  return merged;
}

util::table summary_table(const std::vector<const file_report*>& reports) {
  constexpr std::size_t most_rows = 30;
  struct totals {
    std::vector<std::string> cells;
    std::vector<std::string> names;
    std::size_t modules = 0;
    std::uint64_t bytes = 0;
  };
  std::vector<totals> sums;
  std::map<std::vector<std::string>, std::size_t> places;
  for (const file_report* report : reports) {
    const std::vector<std::string> cells{
        gpu_runs(*report, verdict::cubin),   gpu_runs(*report, verdict::jit),
        gpu_runs(*report, verdict::partial), gpu_runs(*report, verdict::unknown),
        driver_cell(*report, false),         driver_cell(*report, true)};
    const bool shares = reports.size() > most_rows && report->file->is_bare;
    const std::size_t place =
        shares ? places.emplace(cells, sums.size()).first->second : sums.size();
    totals& row = place < sums.size() ? sums[place] : sums.emplace_back();
    row.cells = cells;
    row.names.push_back(report->file->where.name() +
                        (report->is_dependency ? " (dependency)" : ""));
    row.modules += report->file->modules;
    for (const image_total& total : report->file->images) {
      row.bytes += total.bytes;
    }
  }
  util::table rows{{"file", "modules", "GPU code", "cubin", "jit", "partial", "unknown", "driver",
                    "driver for jit"}};
  for (const totals& row : sums) {
    const std::size_t count = row.names.size();
    rows.push_back({count == 1
                        ? row.names.front()
                        : common_pattern(row.names) + " (" + util::counted(count, "file") + ')',
                    std::to_string(row.modules), util::byte_size(row.bytes)});
    util::append(rows.back(), row.cells);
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

}  // namespace smfit::cli
