// smfit run: picks a GPU, binds to its CPUs, and becomes the command.

#include "cli/command.hpp"

#include <algorithm>
#include <exception>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "cli/diagnostics.hpp"
#include "machine/choice.hpp"
#include "os/process.hpp"
#include "smfit/placement.hpp"
#include "util/options.hpp"
#include "util/text.hpp"

namespace smfit::cli {
namespace {

using detail::machine::bare;
using detail::machine::folded;
using detail::machine::parts;
using detail::machine::variable;
using detail::machine::whole_number;

constexpr const char* help = R"(usage: smfit run [<option>...] -- <command>...

Runs the command on a GPU that fits, bound to that GPU's CPUs. Alone, it narrows
CUDA_VISIBLE_DEVICES to the fastest such GPU. Under torchrun, mpirun or srun it leaves that
variable alone, and a machine's ranks take the GPUs in turn. It exports SMFIT_DEVICE_UUID,
SMFIT_GRID_ROW and SMFIT_GRID_COL.

  --images <list>        one of these images must run on the GPU: "8.0+PTX 9.0a"
  --try-not-guaranteed   if none does, take a Tegra part on which another GPU's cubin may run;
                         SMFIT_TRY_NOT_GUARANTEED=1 in the environment does the same
  --requires <feature>   the GPU must have it: hw_decompression
  --grid <rows>x<cols>   the job's process grid
  --rank-order <order>   default, row-major or col-major
  --check                only check that a GPU fits; for a command that starts the ranks
  --ctest                take the GPU that CTest allocated, and ignore a launcher's variables

The exit status is the command's, or 77 if no GPU fits (1 under SMFIT_REQUIRE_GPU=1), or 2 for bad
input.
)";

// This is thrown where an error has been printed already.
struct reported : std::exception {};

template <class T>
T value_of(const outcome<T>& result) {
  if (print_diagnostics(result.diagnostics) || !result.value) {
    throw reported();
  }
  return *result.value;
}

bool is_switched_on(const char* name) {
  const std::string text = variable(name).value_or("");
  const std::string word = detail::lower_case(bare(text));
  const auto among = [&word](std::initializer_list<const char*> words) {
    return std::find(words.begin(), words.end(), word) != words.end();
  };
  const bool on = among({"1", "on", "yes", "true", "y"});
  if (!on && !among({"", "0", "off", "no", "false", "n"})) {
    throw error(name + (" is " + in_quotes(text)) + ", which is neither 0 nor 1.");
  }
  return on;
}

machine::needs read_needs(const options& given) {
  machine::needs needed;
  needed.try_not_guaranteed =
      is_switched_on("SMFIT_TRY_NOT_GUARANTEED") || given.has("--try-not-guaranteed");
  if (const auto list = given.value("--images")) {
    const parsed_images parsed = parse_images(*list);
    if (parsed.images.empty()) {
      throw error("--images: " + (parsed ? "the list is empty." : parsed.error));
    }
    needed.images = parsed.images;
  }
  for (const std::string& feature : given.values("--requires")) {
    if (folded(feature) != "hwdecompression") {
      throw error("--requires: " + in_quotes(feature) +
                  " is not a feature. The only one is hw_decompression.");
    }
    needed.decompression = true;
  }
  return needed;
}

// Without --grid the ranks stand in one column.
process_grid read_grid(const options& given, const job_rank& job) {
  const auto order_name = given.value("--rank-order");
  const rank_order order = value_of(parse_rank_order(order_name.value_or("default")));
  const auto shape = given.value("--grid");
  if (!shape) {
    if (order_name) {
      throw usage_error("--rank-order needs --grid.");
    }
    const int ranks = std::max(job.size, job.rank + 1);
    return value_of(process_grid::create(ranks, 1, ranks, rank_order::row_major));
  }
  const std::string text = detail::lower_case(*shape);
  const auto sides = parts(text, 'x');
  const auto rows = whole_number<int>(sides.front());
  const auto cols = whole_number<int>(sides.back());
  if (sides.size() != 2 || !rows || !cols) {
    throw error("--grid: " + in_quotes(*shape) + " is not <rows>x<cols>, such as 2x4.");
  }
  // Where the launcher does not tell the job's size, the grid does, if it has room for this rank.
  const long long places =
      std::min<long long>(1LL * *rows * *cols, std::numeric_limits<int>::max());
  const int ranks = job.size > 0 ? job.size : static_cast<int>(std::max(places, job.rank + 1LL));
  outcome<process_grid> grid = process_grid::create(*rows, *cols, ranks, order);
  if (job.launcher == job_launcher::none && *rows > 0 && *cols > 0 && (*rows > 1 || *cols > 1)) {
    grid.diagnostics.back().message += " Start it through torchrun, mpirun or srun.";
  }
  return value_of(grid);
}

int place_and_run(const options& given) {
  const bool only_check = given.has("--check");
  const bool under_ctest = given.has("--ctest");
  if (given.operands().empty()) {
    throw usage_error("run needs a command.");
  }
  if (only_check && (under_ctest || given.has("--grid"))) {
    throw usage_error("--check picks no GPU, so it takes neither --grid nor --ctest.");
  }
  const machine::needs needed = read_needs(given);
  const bool required = is_switched_on("SMFIT_REQUIRE_GPU");
  const job_rank job = only_check || under_ctest ? job_rank() : value_of(current_rank());
  const grid_position place = read_grid(given, job).position_of(job.rank).value_or(grid_position());

  const machine::candidates gpus = machine::find_candidates(needed);
  if (print_diagnostics(gpus.diagnostics)) {
    return exit_bad_input;
  }
  const bool alone = job.launcher == job_launcher::none;
  const auto best = alone ? fastest_gpu(gpus.fitting) : gpu_for_rank(gpus.fitting, job.local_rank);
  if (!best) {
    print_error("no GPU fits: " + gpus.reason + "." +
                (required ? " SMFIT_REQUIRE_GPU makes that a failure." : ""));
    return required ? exit_not_met : exit_no_gpu;
  }
  std::vector<std::string> variables;
  if (!only_check) {
    std::vector<diagnostic> warnings;
    const gpu device = under_ctest ? machine::allocated_gpu(gpus, warnings).value_or(*best) : *best;
    if (alone) {
      variables.push_back("CUDA_VISIBLE_DEVICES=" + device.uuid);
    }
    variables.push_back("SMFIT_DEVICE_UUID=" + device.uuid);
    variables.push_back("SMFIT_GRID_ROW=" + std::to_string(place.row));
    variables.push_back("SMFIT_GRID_COL=" + std::to_string(place.col));
    machine::bind_to(device, warnings);
    print_diagnostics(warnings);
  }
  os::become(given.operands(), variables);
}

int run(const std::vector<std::string>& arguments) {
  try {
    return place_and_run(options(arguments,
                                 {{"--images", takes::value},
                                  {"--requires", takes::values},
                                  {"--grid", takes::value},
                                  {"--rank-order", takes::value},
                                  {"--try-not-guaranteed"},
                                  {"--check"},
                                  {"--ctest"}},
                                 operands_are::last));
  } catch (const reported&) {
    return exit_bad_input;
  }
}

}  // namespace

extern const command run_command{"run", "run a command on a GPU that fits", help, run};

}  // namespace smfit::cli
