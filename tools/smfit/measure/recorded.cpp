#include "measure/recorded.hpp"

#include <set>

#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::measure {
namespace {

constexpr std::string_view in_build_folder = "<build>/";

// Returns each pass of the source that the entry takes to repeat a lower one, with that lower pass.
std::vector<std::pair<architecture, architecture>> claims_of(const compile::measured_entry& stored,
                                                             const source& file) {
  std::vector<std::pair<architecture, architecture>> claims;
  for (std::vector<architecture> group : stored.repeats.programs) {
    util::erase_if(group,
                   [&file](architecture pass) { return !util::contains(file.passes(), pass); });
    for (std::size_t at = 1; at < group.size(); ++at) {
      claims.emplace_back(group[at], group.front());
    }
  }
  return claims;
}

void check_configuration(source_check& result,
                         const std::vector<const compile::measured_entry*>& stored,
                         const source& file, trial& run) {
  if (util::any_of(stored, [&run](const compile::measured_entry* entry) {
        return entry->proof == compile::proof_of(run.inputs(), entry->repeats);
      })) {
    return;
  }
  result.how = source_check::basis::compared;
  // With an entry for each configuration, it is enough that one of them holds.
  std::vector<problem> problems;
  for (const compile::measured_entry* entry : stored) {
    problems.clear();
    for (const auto& [pass, lower] : claims_of(*entry, file)) {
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
  result.problems = std::move(problems);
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

std::vector<const compile::measured_entry*> recorded::entries_of(const source& file) const {
  const std::string name = name_of(file);
  std::vector<const compile::measured_entry*> of_target;
  std::vector<const compile::measured_entry*> of_other_targets;
  for (const compile::measured_entry& entry : entries_) {
    if (entry.source == name && entry.toolkit == file.toolkit && entry.images == file.images) {
      (entry.target == file.target ? of_target : of_other_targets).push_back(&entry);
    }
  }
  return of_target.empty() ? of_other_targets : of_target;
}

void recorded::write(const std::vector<survey>& surveys) const {
  std::vector<compile::measured_entry> renewed;
  std::set<const compile::measured_entry*> replaced;
  for (const survey& surveyed : surveys) {
    const source& file = *surveyed.file;
    for (const compile::measured_entry* old : entries_of(file)) {
      if (old->target == file.target || old->target.empty() || file.target.empty()) {
        replaced.insert(old);
      }
    }
    for (const auto& [repeats, proof] : surveyed.proved) {
      renewed.push_back({file.toolkit, name_of(file), file.target, file.images, repeats, proof});
    }
  }
  for (const compile::measured_entry& old : entries_) {
    const bool is_there = starts_with(old.source, in_build_folder) ||
                          util::file_exists(util::folder_of(path_) + '/' + old.source);
    if (is_there && replaced.count(&old) == 0) {
      renewed.push_back(old);
    }
  }
  util::write_file(path_, compile::measured_file_text(std::move(renewed)));
}

source_check recorded::check(const source& file, trial_runner& trials) const {
  const std::vector<const compile::measured_entry*> stored = entries_of(file);
  if (stored.empty()) {
    return {&file, source_check::basis::not_covered};
  }
  source_check result{&file, source_check::basis::unchanged};
  try {
    for (const compile_db::compile_entry& entry : file.compiles) {
      if (result.problems.empty()) {
        trials.try_out(entry, [&](trial& run) { check_configuration(result, stored, file, run); });
      }
    }
  } catch (const compile_failure& failure) {
    return {&file, source_check::basis::compared, {problem_of(failure)}};
  } catch (const nvcc::not_for_us&) {
    return {&file};
  }
  return result;
}

}  // namespace smfit::measure
