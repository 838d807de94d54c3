#include "measure/sources.hpp"

#include <map>
#include <tuple>

#include "nvcc/options.hpp"
#include "os/process.hpp"
#include "util/error.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::measure {
std::vector<source> sources_of(const compile_db::database& build,
                               const std::optional<std::string>& only_target) {
  std::map<std::tuple<std::string, std::string, std::vector<image>>, source> by_name;
  std::map<std::string, std::string> releases;
  std::vector<std::string> targets;
  for (compile_db::compile_entry entry : build.compiles) {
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
    std::string& release = releases[entry.run.command.front()];
    file.toolkit = release = release.empty() ? nvcc::release_of(entry.run).text() : release;
    entry.run.command = nvcc::without_working_options(entry.run.command);
    file.is_planned = nvcc::has_flag(entry.run.command, {"-DSMFIT_PLANNED"});
    file.compiles.push_back(std::move(entry));
  }
  if (by_name.empty()) {
    throw util::error(build.path + " has no CUDA source of the target " +
                      util::in_quotes(only_target.value_or("")) +
                      ". Its targets are: " + util::join(util::sorted(targets), " "));
  }
  std::map<std::string, int> counts;
  for (const auto& entry : by_name) {
    ++counts[entry.second.name];
  }
  for (auto& [key, file] : by_name) {
    const bool is_plain = counts[file.name] == 1 || file.target.empty();
    file.label = file.name + (is_plain ? "" : " (" + file.target + ')');
  }
  return util::values_of(by_name);
}

}  // namespace smfit::measure
