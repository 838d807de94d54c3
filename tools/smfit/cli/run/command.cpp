
#include "cli/command.hpp"

#include "cli/diagnostics.hpp"
#include "machine/choice.hpp"
#include "os/process.hpp"
#include "util/text.hpp"

namespace smfit::cli {
namespace {

using detail::machine::bare;
using detail::machine::folded;
using detail::machine::parts;
using detail::machine::variable;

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

bool is_switched_on(const char* name) {
  const std::string text = variable(name).value_or("");
  const std::string word = lower_case(bare(text));
  const bool on = contains(parts_of("1 on yes true y", " "), word);
  if (!on && !word.empty() && !contains(parts_of("0 off no false n", " "), word)) {
    throw error(name + (" is " + in_quotes(text)) + ", which is neither 0 nor 1.");
  }
  return on;
}

std::optional<std::pair<int, int>> read_grid(const parsed_options& options) {
  const auto shape = options.value("--grid");
  if (!shape) {
    return std::nullopt;
  }
  const std::string text = lower_case(*shape);
  const auto sides = parts(text, 'x');
  const auto rows = detail::machine::whole_number<int>(sides.front());
  const auto columns = detail::machine::whole_number<int>(sides.back());
  if (sides.size() != 2 || !rows || !columns) {
    throw error("--grid: " + in_quotes(*shape) + " is not <rows>x<cols>, such as 2x4.");
  }
  return std::pair(*rows, *columns);
}

machine::needs read_needs(const parsed_options& options) {
  machine::needs needed;
  needed.grid = read_grid(options);
  needed.only_checks = options.has("--check");
  needed.is_under_ctest = options.has("--ctest");
  needed.try_not_guaranteed =
      is_switched_on("SMFIT_TRY_NOT_GUARANTEED") || options.has("--try-not-guaranteed");
  if (const auto list = options.value("--images")) {
    const parsed_images parsed = parse_images(*list);
    if (parsed.images.empty()) {
      throw error("--images: " + (parsed ? "the list is empty." : parsed.error));
    }
    needed.images = parsed.images;
  }
  for (const std::string& feature : options.values("--requires")) {
    if (folded(feature) != "hwdecompression") {
      throw error("--requires: " + in_quotes(feature) +
                  " is not a feature. The only one is hw_decompression.");
    }
    needed.decompression = true;
  }
  return needed;
}

int run(const std::vector<std::string>& arguments) {
  const parsed_options options(arguments,
                               {{"--images", takes::value},
                                {"--requires", takes::values},
                                {"--grid", takes::value},
                                {"--rank-order", takes::value},
                                {"--try-not-guaranteed"},
                                {"--check"},
                                {"--ctest"}},
                               operands_are::last);
  if (options.operands().empty()) {
    throw usage_error("run needs a command.");
  }
  if (options.has("--check") && (options.has("--ctest") || options.has("--grid"))) {
    throw usage_error("--check picks no GPU, so it takes neither --grid nor --ctest.");
  }
  machine::needs needed = read_needs(options);
  const bool is_required = is_switched_on("SMFIT_REQUIRE_GPU");
  const auto order = parse_rank_order(options.value("--rank-order").value_or("default"));
  print_diagnostics(order.diagnostics);
  if (!order.value) {
    return exit_bad_input;
  }
  if (options.has("--rank-order") && !needed.grid) {
    throw usage_error("--rank-order needs --grid.");
  }
  needed.order = needed.grid ? *order.value : needed.order;

  const machine::choice chosen = machine::choose_gpu(needed);
  print_diagnostics(chosen.diagnostics);
  if (chosen.variables) {
    os::become(options.operands(), *chosen.variables);
  }
  if (machine::has_error(chosen.diagnostics)) {
    return exit_bad_input;
  }
  print_error("no GPU fits: " + chosen.reason + "." +
              (is_required ? " SMFIT_REQUIRE_GPU makes that a failure." : ""));
  return is_required ? exit_not_met : exit_no_gpu;
}

}  // namespace

extern const command run_command{"run", "run a command on a GPU that fits", help, run};

}  // namespace smfit::cli
