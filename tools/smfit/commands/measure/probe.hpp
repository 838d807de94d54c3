// What can be asked about one source. Answers come from the cache or from nvcc, and cover all its
// configurations.
#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

#include "commands/measure/cache.hpp"
#include "commands/measure/nvcc_runs.hpp"
#include "commands/measure/sources.hpp"
#include "ptx/program.hpp"

namespace smfit::measure {

// What the probes of one run share.
struct workshop {
  const compile_db::database& build;
  cache& results;
  // Assemble every kernel's optimized PTX to find twins.
  bool thorough = false;
};

// Its questions throw compile_failure.
class probe {
 public:
  probe(const source& file, const workshop& shop);

  const ptx::program& program(architecture pass);
  // Of the source as `pass` sees it, but through another architecture's compiler. nvcc has a
  // newer compiler from 10.0 on, which words the same program differently.
  ptx::program program(architecture pass, architecture compiler);

  struct assembly {
    // For the lower target.
    bool succeeds = false;
    bool gives_twins = false;
  };
  assembly assemble_both(architecture pass, architecture lower, architecture higher);

  // A digest of the flags and files of these passes. It is the same in another checkout.
  std::string inputs(const std::vector<architecture>& passes);

  // Of the passes that program() was asked for, also where the cache answered.
  double mean_cpu_seconds() const;
  bool has_run_nvcc() const;

 private:
  cache::entry pass_entry(nvcc_runs& runs, architecture pass);
  std::vector<std::string> files_read(nvcc_runs& runs, architecture pass);
  std::string assemble(nvcc_runs& runs, architecture pass, architecture target, bool optimized);

  const source& file_;
  const workshop& shop_;
  std::list<nvcc_runs> configurations_;
  std::map<architecture, ptx::program> programs_;
  // By the path of the PTX.
  std::map<std::string, std::vector<std::string>> sampled_kernels_;
  double cpu_seconds_ = 0;
};

}  // namespace smfit::measure
