// Stores the result of each step under a key of all that the step reads: its tool, its flags and
// its input. Several threads may use it at once.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compile/workspace.hpp"
#include "store/store.hpp"

namespace smfit::compile {

// Change this number with any rule about what a key holds or ignores, or what a result means.
inline constexpr std::string_view edition_of_rules = "3 " SMFIT_VERSION;

// Returns a digest of a step's flags, and of the files that they name. The names of temporary
// files do not count, nor does where headers are looked for.
std::string flags_of(const nvcc::step& step, const workspace& space);

// Returns a digest of the sizes and times of source files, which ptxas writes into a cubin that
// records lines.
std::string dates_of(const std::set<std::string>& sources, const workspace& space);

struct step_result {
  std::string bytes;
  messages said;
  double cpu_seconds = 0;
  // The step's own code may keep anything here.
  std::string notes = {};
};

// A step offers several digests of its input, each of which holds more than the one before. Its
// result is kept under the first that holds all on which the result has turned out to depend.
struct lookup {
  nvcc::step step;
  std::vector<std::string> keys;
  // A hit has the result to use, and the rank of its key.
  std::optional<step_result> hit = {};
  std::size_t rank = 0;
  // Under --recheck a stored result is here instead, and the step runs.
  std::optional<step_result> to_recheck = {};
};

class step_store {
 public:
  step_store(workspace& space, store::result_store& results, bool rechecks)
      : space_(space), results_(results), rechecks_(rechecks) {}

  bool is_on() const { return results_.is_on(); }

  // `parts` are the steps whose tools and flags count. `is_in_doubt` only words a miss.
  lookup find(const nvcc::step& step, const std::vector<nvcc::step>& parts,
              const std::vector<std::string>& inputs, bool is_in_doubt = false);
  void keep(const lookup& question, std::size_t rank, const step_result& result);

  // Gives a step its output file and its messages, from the store or by running `process`.
  // `rank_for` chooses the key for a new result.
  void make(const nvcc::step& step, const os::process& process,
            const std::vector<std::string>& inputs,
            const std::function<std::size_t(const step_result&)>& rank_for);

  void count_as_saved(double seconds);
  double seconds_saved() const;
  // Adds the lookups and the time saved. A result that --recheck has refuted is a complaint.
  void report_to(compile_outcome& outcome) const;
  bool has_refuted_a_result() const;

 private:
  std::string identity_of(const nvcc::step& step);
  std::string digest_of_program(const std::string& path);
  answer cause_of_miss(const nvcc::step& step, const store::entry& now, bool is_in_doubt);

  workspace& space_;
  store::result_store& results_;
  bool rechecks_;
  std::mutex identities_lock_;
  std::map<nvcc::tool, std::string> identities_;
  mutable std::mutex lock_;
  std::vector<store_lookup> lookups_;
  std::vector<std::string> refuted_;
  double seconds_saved_ = 0;
};

}  // namespace smfit::compile
