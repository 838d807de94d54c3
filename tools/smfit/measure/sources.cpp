#include "measure/sources.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "nvcc/options.hpp"
#include "os/process.hpp"
#include "util/error.hpp"
#include "util/sorted.hpp"
#include "util/text.hpp"

namespace smfit::measure {
namespace {

// nvcc says "Cuda compilation tools, release 13.0, V13.0.88".
std::string version_line(const compile_db::compile& entry) {
  const os::process_result said =
      os::run({{entry.run.command.front(), "--version"}, entry.directory, entry.run.variables});
  const std::size_t start = said.output.find("release ");
  if (!said.succeeded() || start == std::string::npos) {
    throw util::error("the build's compiler does not tell its version: " +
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
    if (entry.is_clang) {
      throw util::error("clang compiles " + entry.source +
                        ", and smfit measures only nvcc's passes.");
    }
    targets.push_back(entry.target);
    if (only_target && entry.target != *only_target) {
      continue;
    }
    const std::string name = compile_db::source_name(build, entry.source);
    source& file = by_name[{name, entry.target, entry.images}];
    file.path = entry.source;
    file.name = name;
    file.target = entry.target;
    file.images = entry.images;
    std::string& version = versions[entry.run.command.front()];
    version = version.empty() ? version_line(entry) : version;
    file.toolkit = util::split_at(version + ",?", " ,")[1];
    entry.run.command = nvcc::without_working_options(entry.run.command);
    file.is_planned = nvcc::has_flag(entry.run.command, {"-DSMFIT_PLANNED"});
    file.compiles.push_back(std::move(entry));
  }
  if (by_name.empty()) {
    throw util::error(build.path + " has no CUDA source of the target " +
                      util::in_quotes(only_target.value_or("")) +
                      ". Its targets are: " + util::join(util::sorted(targets), " "));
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
