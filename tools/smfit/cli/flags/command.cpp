#include "cli/command.hpp"

#include "flags/flags.hpp"

namespace smfit::cli {
namespace {

constexpr const char* help = R"(usage: smfit flags [<option>...]

Prints nvcc's architecture flags for one kernel, for builds that do not use CMake. Notes and errors
go to standard error. Macros that give CUB and Thrust a namespace of their own may follow the flags.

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

int run(const std::vector<std::string>& arguments) {
  const parsed_options options(arguments, {{"--archs", takes::value},
                                           {"--fallback-for", takes::values},
                                           {"--gpus", takes::value},
                                           {"--nvcc", takes::value},
                                           {"--required"},
                                           {"--json"}});
  if (!options.operands().empty()) {
    throw usage_error(in_quotes(options.operands().front()) +
                      " belongs to no option. Put a list in quotes: --archs \"8.0 9.0a\".");
  }
  std::vector<std::pair<std::string, std::string>> settings{
      {"required", options.has("--required") ? "1" : "0"}};
  for (const std::string name : {"archs", "gpus", "nvcc"}) {
    if (const auto value = options.value("--" + name)) {
      settings.emplace_back(name, *value);
    }
  }
  std::size_t count = 0;
  for (const std::string& archs : options.values("--fallback-for")) {
    settings.emplace_back("fallback_for_" + std::to_string(++count), archs);
  }
  const flags::answer answer = flags::flags_for(settings);
  for (const std::string& line : lines_of(answer.messages)) {
    print_to_errors(printable(line) + '\n');
  }
  if (!answer.succeeded) {
    return exit_bad_input;
  }
  print(options.has("--json") ? answer.json : answer.flags);
  return answer.flags.empty() ? exit_not_met : exit_ok;
}

}  // namespace

extern const command flags_command{"flags", "print nvcc's flags for one kernel", help, run};

}  // namespace smfit::cli
