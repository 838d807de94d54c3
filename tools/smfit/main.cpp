#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "compile/ccache.hpp"
#include "os/system.hpp"
#include "util/json.hpp"
#include "util/text.hpp"

namespace smfit::cli {

// cli/CMakeLists.txt writes the list.
std::vector<const command*> all_commands();

namespace {

std::string overview() {
  table rows;
  for (const command* entry : all_commands()) {
    if (entry->summary != nullptr) {
      rows.push_back({entry->name, entry->summary});
    }
  }
  return "usage: smfit <command> [<argument>...]\n\n" + text_table(rows, "  ") +
         "\n`smfit <command> --help` describes a command. `smfit --version` gives the version.\n";
}

int run(const command& chosen, const std::vector<std::string>& arguments) {
  try {
    return chosen.run(arguments);
  } catch (const help_requested&) {
    print(chosen.help);
    return exit_ok;
  } catch (const usage_error& problem) {
    print_error(problem.what());
    print_to_errors(std::string("See `smfit ") + chosen.name + " --help`.\n");
    return exit_bad_input;
  }
}

// ccache starts this program without its options, and hands them on in compile::options_variable.
std::vector<std::string> with_handed_options(std::vector<std::string> arguments) {
  const std::string handed = os::variable(compile::options_variable);
  if (!handed.empty()) {
    const json options = json::parse(handed);
    for (auto option = options.array().rbegin(); option != options.array().rend(); ++option) {
      arguments.insert(arguments.begin(), option->string());
    }
    arguments.insert(arguments.begin(), "compile");
  }
  return arguments;
}

int dispatch(const std::vector<std::string>& arguments) {
  if (arguments.empty()) {
    print_to_errors(overview());
    return exit_bad_input;
  }
  const std::string& name = arguments.front();
  if (name == "--help" || name == "-h") {
    print(overview());
    return exit_ok;
  }
  if (name == "--version") {
    print("smfit " SMFIT_VERSION "\n");
    return exit_ok;
  }
  // sccache asks with -E what kind of compiler this is.
  if (name == "-E") {
    throw error("sccache cannot run smfit. Put it last: smfit compile sccache nvcc ...");
  }
  std::vector<std::string> names;
  for (const command* entry : all_commands()) {
    if (name == entry->name) {
      return run(*entry, {arguments.begin() + 1, arguments.end()});
    }
    if (entry->summary != nullptr) {
      names.emplace_back(entry->name);
    }
  }
  const bool has_all = contains(names, "inspect");
  throw error(
      in_quotes(name) + " is not a command. The commands are " + join(names, ", ") + "." +
      (has_all ? "" : " A build has made this smfit. For the others, install it with pip."));
}

}  // namespace
}  // namespace smfit::cli

int main(int count, char** words) {
  using namespace smfit::cli;
  smfit::os::prepare_streams();
  try {
    const int status = dispatch(with_handed_options({words + 1, words + count}));
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw error(std::string("cannot write the output: ") + std::strerror(errno));
    }
    return status;
  } catch (const std::exception& problem) {
    print_error(problem.what());
    return exit_bad_input;
  }
}
