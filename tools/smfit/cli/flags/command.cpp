// smfit flags: runs the CMake code for one kernel. All rules are there, and none is here.

#include "cli/command.hpp"

#include <algorithm>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "os/files.hpp"
#include "os/process.hpp"
#include "os/system.hpp"
#include "util/files.hpp"
#include "util/options.hpp"
#include "util/text.hpp"

namespace smfit::cli {
namespace {

constexpr const char* help = R"(usage: smfit flags [<option>...]

Prints nvcc's architecture flags for one kernel, for builds that do not use CMake. Notes and errors
go to standard error.

  --archs <list>          what the kernel is written for: "8.0+PTX 9.0a". The default is any
  --fallback-for <list>   serve only the GPUs that a kernel with these archs leaves over; repeatable
  --gpus <list>           the GPUs to build for. The default is SMFIT_GPUS, CUDAARCHS or
                          TORCH_CUDA_ARCH_LIST from the environment, and then all-major
  --nvcc <path>           the compiler. The default is CUDACXX, the one in CUDA_HOME or CUDA_PATH,
                          and then the one on the path
  --required              fail unless the kernel, or one that it is the fallback for, serves every GPU
  --json                  print the flags with the images and the GPUs that they serve

The exit status is 0 with flags, 1 if the kernel has no image and must be left out of the build, and
2 for bad input.
)";

// See cmake/smfit/scripts/start.cmake.
constexpr std::string_view end_of_messages = "--- smfit has stopped ---\n";

std::string find_script() {
  std::string folder = os::own_path();
  folder.erase(folder.rfind('/'));
  std::string home = folder + "/../share/smfit";
  if (const std::string pointer = folder + "/smfit-home.txt"; file_exists(pointer)) {
    const os::mapped_file text(pointer);
    home = text.bytes().substr(0, text.bytes().find_first_of("\r\n"));
  }
  std::string script = home + "/cmake/smfit/scripts/flags.cmake";
  if (!file_exists(script)) {
    throw error("flags needs smfit's CMake code, which is not in " + home +
                ". Install all of smfit, not the program alone.");
  }
  return script;
}

std::string find_cmake() {
  const std::string chosen = os::variable("SMFIT_CMAKE");
  return chosen.empty() ? "cmake" : chosen;
}

void pass_on(std::string_view messages) {
  messages = messages.substr(0, messages.find(end_of_messages));
  while (!messages.empty()) {
    const std::string_view line = messages.substr(0, messages.find('\n'));
    std::fprintf(stderr, "%s\n", printable(line).c_str());
    messages.remove_prefix(std::min(messages.size(), line.size() + 1));
  }
}

int run(const std::vector<std::string>& arguments) {
  const options given(arguments, {{"--archs", takes::value},
                                  {"--fallback-for", takes::values},
                                  {"--gpus", takes::value},
                                  {"--nvcc", takes::value},
                                  {"--required"},
                                  {"--json"}});
  if (!given.operands().empty()) {
    throw usage_error(in_quotes(given.operands().front()) +
                      " belongs to no option. Put a list in quotes: --archs \"8.0 9.0a\".");
  }
  const os::temporary_folder folder;
  std::vector<std::string> words{find_cmake(), "-Dfolder=" + folder.path()};
  for (const std::string name : {"archs", "gpus", "nvcc"}) {
    if (const auto value = given.value("--" + name)) {
      words.push_back("-Doption_" + name + '=' + *value);
    }
  }
  words.push_back(std::string("-Doption_required=") + (given.has("--required") ? '1' : '0'));
  std::size_t count = 0;
  for (const std::string& archs : given.values("--fallback-for")) {
    words.push_back("-Doption_fallback_for_" + std::to_string(++count) + '=' + archs);
  }
  words.insert(words.end(), {"-P", find_script()});

  const os::process_result cmake = os::run({words});
  pass_on(cmake.output);
  if (!cmake.succeeded()) {
    if (cmake.output.find(end_of_messages) == std::string::npos) {
      throw error("flags needs CMake 3.20 or later, on the path or in SMFIT_CMAKE, and " +
                  in_quotes(words.front()) + " has failed.");
    }
    return exit_bad_input;
  }
  const os::mapped_file flags(folder.path() + "/flags.txt");
  if (given.has("--json")) {
    print(os::mapped_file(folder.path() + "/flags.json").bytes());
  } else {
    print(flags.bytes());
  }
  return flags.bytes().empty() ? exit_not_met : exit_ok;
}

}  // namespace

extern const command flags_command{"flags", "print nvcc's flags for one kernel", help, run};

}  // namespace smfit::cli
