#include "measure/trial.hpp"

#include "compile/measured_file.hpp"
#include "util/digest.hpp"

namespace smfit::measure {

using util::json;

trial::trial(compile::workspace& space, const bench& settings, const compile_db::compile& entry)
    : space_(space),
      is_thorough_(settings.is_thorough),
      results_(settings.store),
      steps_(space, results_, settings.is_thorough),
      work_(space, steps_, compile::as_measured) {
  work_.preprocess();
  inputs_ =
      work_.inputs(compile::movable_folders(settings.measured_path, entry.source, entry.directory));
}

compile::outcome trial::so_far() const {
  compile::outcome done;
  done.runs = space_.runs();
  steps_.report_to(done);
  return done;
}

json trial::answer(const std::string& question, const std::function<json()>& find_out) {
  const std::string key = util::digest().add(inputs_).add(question).text();
  if (const auto stored = results_.get(key); stored && stored->size() == 1 && !is_thorough_) {
    return json::parse(stored->front());
  }
  has_compiled_ = true;
  json found = find_out();
  results_.put(key, {found.document()});
  return found;
}

std::size_t trial::place_of(architecture pass) const {
  const std::vector<nvcc::pass>& all = recipe().passes;
  const auto found = std::find_if(all.begin(), all.end(),
                                  [pass](const nvcc::pass& each) { return each.arch == pass; });
  if (found == all.end()) {
    throw nvcc::not_for_us("nvcc has no pass for " + to_string(pass));
  }
  return static_cast<std::size_t>(found - all.begin());
}

comparison trial::compare(architecture one, architecture other) {
  const json stored = answer(to_string(one) + " against " + to_string(other), [&] {
    const std::size_t first = place_of(one);
    const std::size_t second = place_of(other);
    work_.run_front_ends({first, second});
    const compile::passes& passes = work_.device_passes();
    const bool have_one_key = passes.have_one_key(first, second);
    const program::difference where =
        (have_one_key ? std::nullopt : passes.difference(first, second))
            .value_or(program::difference());
    return json::object(
        {{"have_one_key", have_one_key},
         {"is_kernel", where.is_kernel},
         {"name", where.name},
         {"obstacle", std::max(passes.obstacle_of(first), passes.obstacle_of(second))}});
  });
  comparison found{stored["have_one_key"].boolean(), std::nullopt, stored["obstacle"].string()};
  if (!stored["name"].string().empty()) {
    found.first_difference = {stored["is_kernel"].boolean(), stored["name"].string()};
  }
  return found;
}

void workshop::try_out(const compile_db::compile& entry, const std::function<void(trial&)>& use) {
  std::optional<compile::workspace> space;
  try {
    trial run(space.emplace(entry.run, os::run), settings_, entry);
    use(run);
    has_compiled_ |= run.has_compiled();
  } catch (const compile::dry_run_failed& problem) {
    throw compile_failure(problem.what());
  } catch (const compile::step_failed&) {
    const compile::messages said = space ? space->all_messages() : compile::messages();
    throw compile_failure(said.output + said.errors);
  }
}

}  // namespace smfit::measure
