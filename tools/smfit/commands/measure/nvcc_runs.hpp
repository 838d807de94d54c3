// Runs nvcc on one compile of a build, a pass at a time, and writes only to a temporary folder.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "binary/files.hpp"
#include "commands/measure/sources.hpp"
#include "common/command.hpp"

namespace smfit::measure {

// It holds what nvcc said.
struct compile_failure : cli::error {
  using cli::error::error;
};

// All throw compile_failure. Every pass sees the __CUDA_ARCH_LIST__ of the whole build.
class nvcc_runs {
 public:
  nvcc_runs(const source& file, const compile_db::compile& entry);

  struct product {
    std::string path;
    // The files that were read for it.
    std::vector<std::string> inputs;
    double cpu_seconds = 0;
  };

  const product& preprocessed(architecture pass);
  const product& unoptimized_ptx(architecture pass);
  const product& optimized_ptx(architecture pass);
  // The source as `pass` sees it, through the compiler of another architecture.
  product unoptimized_ptx(architecture pass, architecture compiler);
  // With no kernels named, it has them all.
  product cubin(const product& ptx, architecture target, const std::vector<std::string>& kernels);

  // Differs between compiles whose results may, given the same files.
  const std::string& identity() const { return identity_; }
  const compile_db::compile& entry() const { return entry_; }
  bool has_run() const { return has_run_; }

 private:
  const product& from_source(architecture pass, const std::string& ending,
                             const std::vector<std::string>& phase);
  product from_product(const product& input, const std::string& name,
                       const std::vector<std::string>& phase);
  double run(const std::vector<std::string>& command);

  const source& file_;
  const compile_db::compile& entry_;
  std::string arch_list_;
  std::string identity_;
  binary::temporary_folder folder_;
  std::map<std::string, product> products_;
  bool has_run_ = false;
};

}  // namespace smfit::measure
