#include "measure/trial.hpp"

#include "compile/measured_file.hpp"
#include "util/digest.hpp"
#include "util/ranges.hpp"

namespace smfit::measure {

using util::json;

trial::trial(compile::workspace& space, const trial_settings& settings,
             const compile_db::compile_entry& entry)
    : space_(space),
      is_thorough_(settings.is_thorough),
      results_(settings.store),
      steps_(space, results_, settings.is_thorough),
      work_(space, steps_, compile::as_measured) {
  work_.preprocess();
  inputs_ =
      work_.inputs(compile::movable_folders(settings.measured_path, entry.source, entry.directory));
}

compile::compile_outcome trial::so_far() const {
  compile::compile_outcome outcome;
  outcome.runs = space_.runs();
  steps_.report_to(outcome);
  return outcome;
}

json trial::answer(const std::string& question, const std::function<json()>& find_out) {
  const std::string key = util::digest().add(inputs_).add(question).text();
  if (const auto stored = results_.get(key); stored && stored->size() == 1 && !is_thorough_) {
    return json::parse(stored->front());
  }
  has_compiled_ = true;
  json result = find_out();
  results_.put(key, {result.document()});
  return result;
}

std::size_t trial::place_of(architecture pass) const {
  const std::size_t place =
      util::index_of(util::transformed(recipe().passes, &nvcc::pass::arch), pass);
  if (place == recipe().passes.size()) {
    throw nvcc::not_for_us(nvcc::plain_reason::no_such_pass, to_string(pass));
  }
  return place;
}

comparison trial::compare(architecture first, architecture second) {
  const json stored = answer(to_string(first) + " against " + to_string(second), [&] {
    const std::size_t first_place = place_of(first);
    const std::size_t second_place = place_of(second);
    work_.run_front_ends({first_place, second_place});
    const compile::passes& passes = work_.device_passes();
    const bool have_one_key = passes.have_one_key(first_place, second_place);
    const program::difference where =
        (have_one_key ? std::nullopt : passes.difference(first_place, second_place))
            .value_or(program::difference());
    return json::object({{"have_one_key", have_one_key},
                         {"is_kernel", where.is_kernel},
                         {"name", where.name},
                         {"obstacle", std::max(passes.obstacle_of(first_place),
                                               passes.obstacle_of(second_place))}});
  });
  comparison result{stored["have_one_key"].boolean(), std::nullopt, stored["obstacle"].string()};
  if (!stored["name"].string().empty()) {
    result.first_difference = {stored["is_kernel"].boolean(), stored["name"].string()};
  }
  return result;
}

void trial_runner::try_out(const compile_db::compile_entry& entry,
                           const std::function<void(trial&)>& use) {
  std::optional<compile::workspace> space;
  try {
    trial run(space.emplace(entry.run, os::run), settings_, entry);
    use(run);
    has_compiled_ |= run.has_compiled();
  } catch (const nvcc::not_for_us& problem) {
    if (problem.why != nvcc::plain_reason::dry_run_failed) {
      throw;
    }
    throw compile_failure(problem.what());
  } catch (const compile::step_failed&) {
    const compile::messages said = space ? space->all_messages() : compile::messages();
    throw compile_failure(said.output + said.errors);
  }
}

}  // namespace smfit::measure
