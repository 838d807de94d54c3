#include "nvcc/dependencies.hpp"

#include <set>

#include "nvcc/options.hpp"
#include "nvcc/recipe.hpp"
#include "os/files.hpp"
#include "util/paths.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::nvcc {
namespace {

// A marker is `# 1 "path" 1 3`. After the path, 1 says that the file is entered, and 3 that it is a
// system header. The source has the first marker of all.
void add_files(std::vector<std::string>& files, std::set<std::string>& seen, std::string_view text,
               bool with_system) {
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    const bool is_first = at == 0;
    at += line.size() + 1;
    const std::size_t open = line.substr(0, 2) == "# " ? line.find('"') : std::string_view::npos;
    if (open == std::string_view::npos) {
      continue;
    }
    const std::string path(line.substr(open + 1, line.rfind('"') - open - 1));
    const std::string_view flags = line.substr(line.rfind('"') + 1);
    if (!is_first && (flags.substr(0, 2) != " 1" || path.substr(0, 1) == "<" ||
                      (!with_system && flags.find('3') != std::string_view::npos))) {
      continue;
    }
    if (path.find('\\') != std::string::npos) {
      throw not_for_us("the preprocessor has escaped a character of " + util::in_quotes(path));
    }
    if (seen.insert(path).second) {
      files.push_back(util::replaced(path, " ", "\\ "));
    }
  }
}

}  // namespace

std::string dependency_rule(const std::vector<std::string>& preprocessed_files,
                            const std::vector<std::string>& arguments, const std::string& object) {
  const bool with_system =
      !has_flag(arguments, {"-MMD", "--generate-nonsystem-dependencies-with-compile"});
  std::vector<std::string> files;
  std::set<std::string> seen;
  for (const std::string& path : preprocessed_files) {
    add_files(files, seen, os::mapped_file(path).bytes(), with_system);
  }
  std::string target =
      last_value(arguments, {"-MT", "--dependency-target-name"})
          .value_or(
              last_value(arguments, {"-o", "--output-file"}).value_or(util::file_name(object)));
  // nvcc puts this folder before any target, even where the object is written elsewhere.
  if (const auto folder = last_value(arguments, {"-odir", "--output-directory"})) {
    target = *folder + '/' + target;
  }
  std::string rule = target + " : " + util::join(files, " \\\n    ") + '\n';
  if (has_flag(arguments, {"-MP", "--generate-dependency-targets"})) {
    for (std::size_t at = 1; at < files.size(); ++at) {
      rule += '\n' + files[at] + ":\n";
    }
  }
  return rule;
}

}  // namespace smfit::nvcc
