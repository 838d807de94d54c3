#include "measure/recorded.hpp"

#include <algorithm>
#include <set>

#include "util/files.hpp"
#include "util/paths.hpp"

namespace smfit::measure {
namespace {

constexpr std::string_view in_build_folder = "<build>/";

bool has_pass(const source& file, architecture pass) {
  const std::vector<architecture> passes = file.passes();
  return std::binary_search(passes.begin(), passes.end(), pass);
}

// Each pass of the source that the entry takes to repeat a lower one of the source, with that one.
std::vector<std::pair<architecture, architecture>> claims_of(const compile::entry& stored,
                                                             const source& file) {
  std::vector<std::pair<architecture, architecture>> claims;
  for (std::vector<architecture> group : stored.found.programs) {
    const auto is_absent = [&file](architecture pass) { return !has_pass(file, pass); };
    group.erase(std::remove_if(group.begin(), group.end(), is_absent), group.end());
    for (std::size_t at = 1; at < group.size(); ++at) {
      claims.emplace_back(group[at], group.front());
    }
  }
  return claims;
}

void check_configuration(source_check& found, const std::vector<const compile::entry*>& stored,
                         const source& file, trial& run) {
  if (std::any_of(stored.begin(), stored.end(), [&run](const compile::entry* own) {
        return own->proof == compile::proof_of(run.inputs(), own->found);
      })) {
    return;
  }
  found.how = source_check::basis::compared;
  // With an entry for each configuration, it is enough that one of them holds.
  std::vector<problem> problems;
  for (const compile::entry* own : stored) {
    problems.clear();
    for (const auto& [pass, lower] : claims_of(*own, file)) {
      const comparison now = run.compare(pass, lower);
      if (!now.have_one_key || !now.obstacle.empty()) {
        problems.push_back({pass.gpu, now.first_difference,
                            "the file says that " + to_string(pass) + " has the program of " +
                                to_string(lower) + ", and " +
                                (now.have_one_key ? "it has " + now.obstacle : "they now differ"),
                            ""});
      }
    }
    if (problems.empty()) {
      break;
    }
  }
  found.problems = std::move(problems);
}

}  // namespace

recorded::recorded(const std::string& path, const compile_db::database& build, bool for_writing)
    : path_(util::real_path(path)), build_folder_(util::real_path(build.build_folder)) {
  if (for_writing && !util::file_exists(path_)) {
    if (!util::is_folder(util::folder_of(path_))) {
      throw util::error("cannot write " + path + ": there is no such folder");
    }
    return;
  }
  compile::measured_file file = compile::read_measured_file(path);
  if (file.needs_mending && !for_writing) {
    throw util::error(path + " is empty, or has a conflict. Mend it with `smfit measure --write`.");
  }
  entries_ = std::move(file.entries);
}

std::string recorded::name_of(const source& file) const {
  const std::string path = util::real_path(file.path);
  std::string folder = util::folder_of(path_);
  const auto generated = util::path_below(build_folder_, path);
  if (generated && !util::path_below(build_folder_, folder)) {
    return std::string(in_build_folder) + *generated;
  }
  for (std::string up;; up += "../", folder = util::folder_of(folder)) {
    if (const auto rest = util::path_below(folder, path)) {
      return up + *rest;
    }
  }
}

std::vector<const compile::entry*> recorded::entries_of(const source& file) const {
  const std::string name = name_of(file);
  std::vector<const compile::entry*> own;
  std::vector<const compile::entry*> others;
  for (const compile::entry& each : entries_) {
    if (each.source == name && each.toolkit == file.toolkit && each.images == file.images) {
      (each.target == file.target ? own : others).push_back(&each);
    }
  }
  return own.empty() ? others : own;
}

void recorded::write(const std::vector<source>& sources, const std::vector<survey>& surveys) const {
  std::vector<compile::entry> all;
  std::set<const compile::entry*> replaced;
  for (std::size_t at = 0; at < sources.size(); ++at) {
    const source& file = sources[at];
    for (const compile::entry* old : entries_of(file)) {
      if (old->target == file.target || old->target.empty() || file.target.empty()) {
        replaced.insert(old);
      }
    }
    for (const auto& [found, proof] : surveys[at].proved) {
      all.push_back({file.toolkit, name_of(file), file.target, file.images, found, proof});
    }
  }
  for (const compile::entry& old : entries_) {
    const bool is_there = detail::starts_with(old.source, in_build_folder) ||
                          util::file_exists(util::folder_of(path_) + '/' + old.source);
    if (is_there && replaced.count(&old) == 0) {
      all.push_back(old);
    }
  }
  util::write_file(path_, compile::measured_file_text(std::move(all)));
}

source_check recorded::check(const source& file, workshop& shop) const {
  const std::vector<const compile::entry*> stored = entries_of(file);
  if (stored.empty()) {
    return {source_check::basis::not_covered, {}};
  }
  source_check found{source_check::basis::unchanged, {}};
  try {
    for (const compile_db::compile& entry : file.compiles) {
      if (found.problems.empty()) {
        shop.try_out(entry, [&](trial& run) { check_configuration(found, stored, file, run); });
      }
    }
  } catch (const compile_failure& failure) {
    return {source_check::basis::compared, {problem_of(failure)}};
  } catch (const nvcc::not_for_us&) {
    return {};
  }
  return found;
}

}  // namespace smfit::measure
