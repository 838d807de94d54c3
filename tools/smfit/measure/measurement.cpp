#include "measure/measurement.hpp"

#include <atomic>

#include "measure/lost_code.hpp"
#include "util/files.hpp"
#include "util/parallel.hpp"

namespace smfit::measure {

measurement::measurement(request asked)
    : request_(std::move(asked)),
      build_(compile_db::read_database(request_.build)),
      sources_(sources_of(build_, request_.only_target)),
      settings_{store::settings_of_user(), request_.measured_file, request_.is_thorough},
      warnings_(build_.warnings) {
  if (request_.measured_file.empty()) {
    settings_.measured_path = build_.source_folder + "/smfit-measured.json";
  }
  if (request_.store_folder) {
    settings_.store.folder = util::real_path(*request_.store_folder);
  }
  if (const std::string trouble = store::result_store(settings_.store).trouble();
      !trouble.empty()) {
    warnings_.insert(warnings_.begin(), "no result is kept: " + trouble + '.');
  }
}

template <class Result, class Work>
std::vector<Result> measurement::for_each_source(const Work& work) const {
  std::vector<Result> results(sources_.size());
  std::atomic<std::size_t> finished{0};
  util::in_parallel(sources_.size(), request_.threads, [&](std::size_t index) {
    trial_runner trials(settings_);
    results[index] = work(sources_[index], trials);
    if (const std::size_t count = ++finished; trials.has_compiled()) {
      request_.on_compiled(sources_[index], count, sources_.size());
    }
  });
  return results;
}

std::vector<survey> measurement::survey_all() const {
  // The file is read first, so that a wrong one costs no work.
  std::optional<recorded> measured;
  if (!request_.measured_file.empty()) {
    measured.emplace(request_.measured_file, build_, true);
  }
  std::vector<survey> surveys = for_each_source<survey>(survey_of);
  if (measured) {
    measured->write(surveys);
  }
  return surveys;
}

std::vector<source_check> measurement::check_all() const {
  const auto check_with = [this](const auto& checker) {
    return for_each_source<source_check>(
        [&](const source& file, trial_runner& trials) { return checker.check(file, trials); });
  };
  return request_.measured_file.empty()
             ? check_with(lost_code_finder(build_, sources_))
             : check_with(recorded(request_.measured_file, build_, false));
}

}  // namespace smfit::measure
