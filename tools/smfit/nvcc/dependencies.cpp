#include "nvcc/dependencies.hpp"

#include <set>

#include "nvcc/invocation.hpp"
#include "nvcc/not_for_us.hpp"
#include "nvcc/options.hpp"
#include "os/files.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::nvcc {
namespace {

// A marker is `# 1 "path" 1 3`. After the path, 1 says that the file is entered, and 3 that it is a
// system header. The source has the first marker of all.
void add_files(std::vector<std::string>& files, std::set<std::string>& seen, std::string_view text,
               bool with_system) {
  for (bool is_first = true; !text.empty(); is_first = false) {
    const std::string_view line = util::take_until(text, '\n');
    const std::size_t open = starts_with(line, "# ") ? line.find('"') : std::string_view::npos;
    if (open == std::string_view::npos) {
      continue;
    }
    const std::string path(line.substr(open + 1, line.rfind('"') - open - 1));
    const std::string_view flags = line.substr(line.rfind('"') + 1);
    if (!is_first && (!starts_with(flags, " 1") || starts_with(path, "<") ||
                      (!with_system && util::contains(flags, "3")))) {
      continue;
    }
    if (path.find('\\') != std::string::npos) {
      throw not_for_us(plain_reason::escaped_path, path);
    }
    if (seen.insert(path).second) {
      files.push_back(util::replaced(path, " ", "\\ "));
    }
  }
}

}  // namespace

bool names_dependency_file(const word_list& arguments) {
  return has_flag(arguments,
                  {"-MD", "--generate-dependencies-with-compile", "-MF", "--dependency-output"});
}

bool leaves_out_system_headers(const word_list& arguments) {
  return has_flag(arguments, {"-MMD", "--generate-nonsystem-dependencies-with-compile"});
}

word_list with_short_dependency_options(word_list words) {
  for_each_option(words, [&words](std::size_t at) {
    for (const auto& [name, short_name] : {std::pair("--generate-dependencies-with-compile", "-MD"),
                                           {"--dependency-output", "-MF"},
                                           {"--dependency-target-name", "-MT"}}) {
      words[at] = words[at] == name ? short_name : words[at];
    }
  });
  return words;
}

std::string dependency_rule(const std::vector<std::string>& preprocessed_files,
                            const std::vector<std::string>& arguments, const std::string& object) {
  const bool with_system = !leaves_out_system_headers(arguments);
  std::vector<std::string> files;
  std::set<std::string> seen;
  for (const std::string& path : preprocessed_files) {
    add_files(files, seen, os::mapped_file(path).bytes(), with_system);
  }
  std::string target = last_value(arguments, {"-MT", "--dependency-target-name"})
                           .value_or(output_of(arguments).value_or(util::file_name(object)));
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
