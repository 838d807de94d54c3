// This process's rank, from the variables of the program that launched it.
// See docs/cpp-headers.md.
#pragma once

#include <optional>
#include <string>

#include "smfit/detail/machine/diagnostic.hpp"
#include "smfit/detail/machine/text.hpp"
#include "smfit/detail/os/system.hpp"
#include "smfit/diagnostic.hpp"

namespace smfit {

/// `hydra` is the mpiexec of MPICH, Intel MPI and MVAPICH. `mvapich` is MVAPICH's mpirun_rsh, and
/// `pals` the mpiexec and aprun of HPE Cray systems.
enum class job_launcher : unsigned char {
  none,
  torchrun,
  open_mpi,
  slurm,
  hydra,
  mvapich,
  flux,
  pals
};

struct job_rank {
  job_launcher launcher = job_launcher::none;
  int rank = 0;
  /// 0 where the launcher does not tell it, as PALS does not without Cray's PMI.
  int size = 1;
  /// The rank among those on this machine.
  int local_rank = 0;
};

namespace detail::machine {

struct rank_variables {
  job_launcher launcher;
  const char* launcher_name;
  const char* rank;
  const char* size;  // null if there is none
  const char* local_rank;
};

inline bool is_set(const char* name) { return !bare(variable(name).value_or("")).empty(); }

// A batch script and salloc's shell have SLURM_PROCID too. They have no step number, or a reserved
// one from the top of the range.
inline bool is_srun_step() {
  constexpr long long first_reserved = 0xfffffff0;
  const std::string step =
      variable("SLURM_STEP_ID").value_or(variable("SLURM_STEPID").value_or(""));
  const long long number = whole_number<long long>(step).value_or(0);
  return !bare(step).empty() && number >= 0 && number < first_reserved;
}

// Trainers set LOCAL_RANK to -1 for a run that is not distributed.
inline bool has_torchrun_local_rank() {
  return is_set("LOCAL_RANK") && whole_number<int>(variable("LOCAL_RANK").value_or("")) != -1;
}

// One launcher can start another, whose ranks inherit the outer one's variables. So those that are
// usually the inner one come first.
inline std::optional<rank_variables> find_launcher() {
  constexpr rank_variables torchrun{job_launcher::torchrun, "torchrun", "RANK", "WORLD_SIZE",
                                    "LOCAL_RANK"};
  constexpr rank_variables hydra{job_launcher::hydra, "mpiexec", "PMI_RANK", "PMI_SIZE",
                                 "MPI_LOCALRANKID"};
  constexpr rank_variables flux{job_launcher::flux, "Flux", "FLUX_TASK_RANK", "FLUX_JOB_SIZE",
                                "FLUX_TASK_LOCAL_ID"};
  // Job scripts copy single ones of torchrun's variables from their own launcher's.
  if (is_set(torchrun.rank) && is_set(torchrun.size) && has_torchrun_local_rank()) {
    return torchrun;
  }
  if (is_set("OMPI_COMM_WORLD_RANK")) {
    return {{job_launcher::open_mpi, "Open MPI", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
             "OMPI_COMM_WORLD_LOCAL_RANK"}};
  }
  // Most launchers set PMI_RANK, but only Hydra this local rank. Flux and Hydra start each other,
  // and the inner one has set PMI_SIZE.
  if (is_set(hydra.rank) && is_set(hydra.local_rank)) {
    return is_set(flux.rank) && variable(flux.size) == variable(hydra.size) ? flux : hydra;
  }
  // MVAPICH 3 renamed the variables of MVAPICH2.
  if (is_set("MVP_COMM_WORLD_RANK")) {
    return {{job_launcher::mvapich, "MVAPICH", "MVP_COMM_WORLD_RANK", "MVP_COMM_WORLD_SIZE",
             "MVP_COMM_WORLD_LOCAL_RANK"}};
  }
  if (is_set("MV2_COMM_WORLD_RANK")) {
    return {{job_launcher::mvapich, "MVAPICH", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE",
             "MV2_COMM_WORLD_LOCAL_RANK"}};
  }
  if (is_set(flux.rank)) {
    return flux;
  }
  if (is_srun_step()) {
    // SLURM_NTASKS can be the whole allocation's.
    const char* size = is_set("SLURM_STEP_NUM_TASKS") ? "SLURM_STEP_NUM_TASKS" : "SLURM_NTASKS";
    return {{job_launcher::slurm, "srun", "SLURM_PROCID", size, "SLURM_LOCALID"}};
  }
  // Flux and srun set some of these too, for Cray's MPI.
  if (is_set("PALS_RANKID") || is_set("PMI_LOCAL_RANK")) {
    return {{job_launcher::pals, "PALS", is_set("PALS_RANKID") ? "PALS_RANKID" : "PMI_RANK",
             is_set("PMI_SIZE") ? "PMI_SIZE" : nullptr,
             is_set("PMI_LOCAL_RANK") ? "PMI_LOCAL_RANK" : "PALS_LOCAL_RANKID"}};
  }
  // These lack a variable, which the caller reports.
  if (is_set(hydra.rank)) {
    return hydra;
  }
  return has_torchrun_local_rank() ? std::optional(torchrun) : std::nullopt;
}

// A number from `lowest` up to, but without, `bound`, if that is above 0. An optional in its place
// makes GCC 12 warn at -O3.
inline int rank_variable(const rank_variables& names, const char* name, int lowest, int bound,
                         diagnostics& to) {
  const std::string text = variable(name).value_or("");
  const int number = whole_number<int>(text).value_or(-1);
  if (!is_set(name)) {
    fail(to, std::string(name) + " is not set, though " + names.launcher_name +
                 "'s other variables are. It takes " + names.rank +
                 (names.size != nullptr ? std::string(", ") + names.size : "") + " and " +
                 names.local_rank + ".");
  } else if (number < lowest) {
    fail(to, name + (" is " + in_quotes(text)) + ", which is not a whole number from " +
                 std::to_string(lowest) + " up.");
  } else if (bound > 0 && number >= bound) {
    fail(to, name + (" is " + std::to_string(number)) + ", but " + names.size + " is only " +
                 std::to_string(bound) + ".");
  }
  return number;
}

}  // namespace detail::machine

/// From the variables of the innermost launcher. With none it is rank 0 of 1.
inline outcome<job_rank> current_rank() {
  using detail::machine::rank_variable;
  const auto names = detail::machine::find_launcher();
  if (!names) {
    return {job_rank(), {}};
  }
  outcome<job_rank> result;
  job_rank job;
  job.launcher = names->launcher;
  job.size =
      names->size != nullptr ? rank_variable(*names, names->size, 1, 0, result.diagnostics) : 0;
  const int bound = result.diagnostics.empty() ? job.size : 0;
  job.rank = rank_variable(*names, names->rank, 0, bound, result.diagnostics);
  job.local_rank = rank_variable(*names, names->local_rank, 0, bound, result.diagnostics);
  if (result.diagnostics.empty()) {
    result.value = job;
  }
  return result;
}

}  // namespace smfit
