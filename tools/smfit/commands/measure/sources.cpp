#include "commands/measure/sources.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "binary/bytes.hpp"
#include "common/process.hpp"
#include "common/sorted.hpp"
#include "common/text.hpp"
#include "compile_db/words.hpp"

namespace smfit::measure {
namespace {

using binary::starts_with;

// MEASURED leaves the images that it replaced in this macro, as 7.5-virtual_8.6_9.0from8.0.
constexpr std::string_view unmerged_macro = "-DSMFIT_UNMERGED=";

std::vector<image> unmerged_images(const compile_db::compile& entry) {
  for (const std::string& word : entry.words) {
    if (starts_with(word, unmerged_macro)) {
      std::string list;
      for (std::string item : compile_db::split_at(word.substr(unmerged_macro.size()), "_")) {
        const std::size_t from = item.find("from");
        list += (from == std::string::npos ? item : item.replace(from, 4, "(") + ')') + ' ';
      }
      const parsed_images parsed = parse_images(list);
      if (!parsed) {
        throw cli::error(entry.source + ": " + word + ": " + parsed.error);
      }
      return parsed.images;
    }
  }
  return entry.images;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), word) != names.end();
}

bool is_macro_of_plan(std::string_view word) {
  return starts_with(word, "-DSMFIT_PLANNED") || starts_with(word, unmerged_macro) ||
         starts_with(word, "-DSMFIT_ARCH_LIST=") || starts_with(word, "-DSMFIT_CUB_NAMESPACE=");
}

// Takes out what would write into the build, and what changes with the merging. Notes what it sees.
std::vector<std::string> neutral_words(const std::vector<std::string>& words, source& file) {
  std::vector<std::string> kept;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const std::string name = word.substr(0, word.find('='));
    const std::string next = at + 1 < words.size() ? words[at + 1] : "";
    file.is_planned = file.is_planned || word == "-DSMFIT_PLANNED";
    if (is_one_of(name, {"-rdc", "--relocatable-device-code"})) {
      file.is_relocatable = (name == word ? next : word.substr(name.size() + 1)) == "true";
    }
    if (starts_with(word, "-X") && name == word && !next.empty()) {
      kept.insert(kept.end(), {word, words[++at]});
    } else if (is_one_of(name, {"-keep-dir", "--keep-dir", "-odir", "--output-directory", "-time",
                                "--time", "-fdevice-time-trace", "--fdevice-time-trace", "-t",
                                "--threads"})) {
      at += name == word ? 1 : 0;
    } else if (!is_macro_of_plan(word) &&
               !is_one_of(word, {"-keep", "--keep", "-save-temps", "--save-temps", "-objtemp",
                                 "--objdir-as-tempdir"})) {
      kept.push_back(word);
    }
  }
  return kept;
}

// nvcc says "Cuda compilation tools, release 13.0, V13.0.88".
std::string version_line(const compile_db::compile& entry) {
  const cli::process_result said =
      cli::run_process({entry.compiler, "--version"}, entry.directory, entry.environment);
  const std::size_t start = said.output.find("release ");
  if (!said.succeeded || start == std::string::npos) {
    throw cli::error("the build's compiler does not tell its version: " +
                     said.output.substr(0, said.output.find('\n')));
  }
  return said.output.substr(start, said.output.find('\n', start) - start);
}

}  // namespace

std::vector<source> sources_of(const compile_db::database& build,
                               const std::optional<std::string>& only_target) {
  std::map<std::tuple<std::string, std::string, std::vector<image>>, source> by_name;
  std::map<std::string, std::string> versions;
  std::vector<std::string> targets;
  for (compile_db::compile entry : build.compiles) {
    targets.push_back(entry.target);
    if (only_target && entry.target != *only_target) {
      continue;
    }
    const std::string name = compile_db::source_name(build, entry.source);
    const std::vector<image> images = unmerged_images(entry);
    source& file = by_name[{name, entry.target, images}];
    file.path = entry.source;
    file.name = name;
    file.target = entry.target;
    file.images = images;
    std::string& version = versions[entry.compiler];
    version = version.empty() ? version_line(entry) : version;
    file.compiler_version = version;
    file.toolkit = compile_db::split_at(version + ",?", " ,")[1];
    entry.words = neutral_words(entry.words, file);
    file.compiles.push_back(std::move(entry));
  }
  if (by_name.empty()) {
    throw cli::error(build.path + " has no CUDA source of the target " +
                     cli::in_quotes(only_target.value_or("")) +
                     ". Its targets are: " + cli::join(cli::sorted(targets), " "));
  }
  std::vector<source> sources;
  sources.reserve(by_name.size());
  for (auto& entry : by_name) {
    sources.push_back(std::move(entry.second));
  }
  return sources;
}

std::vector<std::string> labels_of(const std::vector<source>& sources) {
  std::map<std::string, int> counts;
  for (const source& file : sources) {
    ++counts[file.name];
  }
  std::vector<std::string> labels;
  labels.reserve(sources.size());
  for (const source& file : sources) {
    const bool is_plain = counts[file.name] == 1 || file.target.empty();
    labels.push_back(file.name + (is_plain ? "" : " (" + file.target + ')'));
  }
  return labels;
}

}  // namespace smfit::measure
