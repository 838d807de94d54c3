#include "flags/flags.hpp"

#include "os/files.hpp"
#include "os/process.hpp"
#include "os/system.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::flags {
namespace {

// cmake/smfit/scripts/start.cmake prints this line before CMake's own account of an error.
constexpr std::string_view end_of_messages = "--- smfit has stopped ---\n";

std::string find_script() {
  const std::string folder = util::folder_of(os::own_path());
  const std::string pointer = folder + "/smfit-home.txt";
  const std::string home = util::file_exists(pointer)
                               ? util::lines_of(util::read_file(pointer)).at(0)
                               : folder + "/../share/smfit";
  std::string script = home + "/cmake/smfit/scripts/flags.cmake";
  if (!util::file_exists(script)) {
    throw util::error("flags needs smfit's CMake code, which is not in " + home +
                      ". Install all of smfit, not the program alone.");
  }
  return script;
}

}  // namespace

answer flags_for(const std::vector<std::pair<std::string, std::string>>& settings) {
  const os::temporary_folder folder;
  const std::string cmake = os::variable("SMFIT_CMAKE");
  std::vector<std::string> words{cmake.empty() ? "cmake" : cmake, "-Dfolder=" + folder.path()};
  for (const auto& [name, value] : settings) {
    words.push_back(util::join({"-Doption_" + name, value}, "="));
  }
  util::append(words, {"-P", find_script()});
  const os::process_result result = os::run({words});
  if (result.succeeded()) {
    return {result.output, true, util::read_file(folder.path() + "/flags.txt"),
            util::read_file(folder.path() + "/flags.json")};
  }
  const std::size_t end = result.output.find(end_of_messages);
  if (end == std::string::npos) {
    return {util::join(util::lines_of(result.output), "\n") +
            "\nsmfit: flags needs CMake 3.20 or later, on the path or in SMFIT_CMAKE, and " +
            util::in_quotes(words.front()) + " has failed."};
  }
  return {result.output.substr(0, end)};
}

}  // namespace smfit::flags
