// A workspace is the temporary folder of one compile. It runs the tools, and keeps what they say
// and what they cost. Several threads may use it at once.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "compile/graph.hpp"
#include "compile/outcome.hpp"
#include "nvcc/invocation.hpp"
#include "nvcc/recipe.hpp"
#include "os/files.hpp"
#include "os/jobserver.hpp"
#include "os/process.hpp"

namespace smfit::compile {

// Every program of a compile starts through this function, so that a test can stand in for them.
using runner = std::function<os::process_result(const os::process&)>;

// Writes a file that nvcc was asked for, which may be a device or a link. Throws nvcc::not_for_us.
void write_in_place(const std::string& path, std::string_view bytes);

// A step has failed as it would have under nvcc. The workspace has its messages.
struct step_failed : std::exception {
  explicit step_failed(const os::process_result& result)
      : status(result.status), was_killed(result.signal != 0) {}
  int status;
  bool was_killed;
};

class workspace {
 public:
  // Asks nvcc for its steps. Throws nvcc::not_for_us.
  workspace(nvcc::invocation command, runner start);

  const nvcc::recipe& recipe() const { return recipe_; }
  // These three paths are absolute, and the first ends in a slash.
  const std::string& folder() const { return folder_path_; }
  const std::string& directory() const { return directory_; }
  const std::string& object() const { return object_; }
  // The arguments have options files and NVCC_APPEND_FLAGS spelled out.
  const nvcc::word_list& arguments() const { return arguments_; }
  bool has_sccache() const { return command_.has_cache("sccache"); }

  // Runs as many steps at once as --threads or a jobserver allows.
  void run(graph& steps);

  // Returns the file that a step's first word names.
  std::string program_of(const nvcc::step& step) const;
  os::process process_for(const nvcc::step& step) const;
  // Returns the same as process_for() if there is no sccache.
  os::process through_sccache(const nvcc::step& step) const;

  // Runs a process for the step. What it says is not kept, and only a kill counts as its failure.
  os::process_result attempt(const nvcc::step& step, const os::process& process);
  // Throws step_failed. What the process says takes the place of what the step has said before.
  os::process_result run(const nvcc::step& step, const os::process& process);
  os::process_result run(const nvcc::step& step) { return run(step, process_for(step)); }

  // Returns what a process has said, without the name of the temporary folder.
  messages messages_of(const os::process_result& result) const;
  void say(const nvcc::step& step, messages said);
  messages said_by(const nvcc::step& step) const;
  // Returns the messages in nvcc's order, up to those of the first step that has failed.
  messages all_messages() const;
  std::vector<tool_run> runs() const;

 private:
  struct report {
    messages said;
    bool has_failed = false;
  };
  void keep_messages(const nvcc::step& step, const os::process_result& result);

  nvcc::invocation command_;
  runner start_;
  nvcc::word_list arguments_;
  os::temporary_folder folder_;
  std::string folder_path_;
  std::string directory_;
  std::string object_;
  nvcc::recipe recipe_;
  os::jobserver tokens_;
  mutable std::mutex lock_;
  std::map<std::size_t, report> reports_;
  std::vector<tool_run> runs_;
};

}  // namespace smfit::compile
