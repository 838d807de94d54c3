#include "cli/measure/survey.hpp"

#include <algorithm>

#include "formats/ptx/kernels.hpp"
#include "sharing/measured_file.hpp"
#include "sharing/repeats.hpp"
#include "util/sorted.hpp"
#include "util/text.hpp"

namespace smfit::measure {
namespace {

using util::json;

json measure_configuration(trial& run) {
  sharing::compilation& work = run.started();
  work.compile_device_code(nullptr);
  std::vector<std::string> idle;
  for (const steps::pass& own : run.steps().passes) {
    if (ptx::has_only_idle_kernels(os::mapped_file(own.compile.output).bytes())) {
      idle.push_back(to_string(own.arch));
    }
  }
  json result = json::object({{"idle", util::join(idle, " ")},
                              {"kept", work.kept_because()},
                              {"seconds", json::decimal(work.device_passes().mean_seconds(), 3)}});
  sharing::add_findings(result, work.found());
  return result;
}

template <class Item>
std::vector<Item> in_both(std::vector<Item> one, const std::vector<Item>& other) {
  const auto is_lacking = [&other](const Item& item) {
    return std::find(other.begin(), other.end(), item) == other.end();
  };
  one.erase(std::remove_if(one.begin(), one.end(), is_lacking), one.end());
  return one;
}

sharing::findings common_findings(const sharing::findings& one, const sharing::findings& other) {
  sharing::findings both{{}, in_both(one.twins, other.twins), one.is_quiet && other.is_quiet};
  for (const std::vector<architecture>& first : one.programs) {
    for (const std::vector<architecture>& second : other.programs) {
      if (std::vector<architecture> group = in_both(first, second); !group.empty()) {
        both.programs.push_back(std::move(group));
      }
    }
  }
  both.programs = util::sorted(both.programs);
  return both;
}

void add_configuration(survey& all, const json& result, const std::string& inputs) {
  const sharing::findings found = sharing::findings_in(result);
  std::vector<architecture> idle;
  for (const image& code : parse_images(result["idle"].string()).images) {
    idle.push_back(code.arch);
  }
  all.found = all.proved.empty() ? found : common_findings(all.found, found);
  all.idle = all.proved.empty() ? util::sorted(idle) : in_both(all.idle, idle);
  all.kept_because = std::max(all.kept_because, result["kept"].string());
  all.cpu_seconds += std::stod(result["seconds"].number());
  all.proved.emplace_back(found, sharing::proof_of(inputs, found));
}

}  // namespace

std::vector<architecture> survey::leading_passes(const source& file) const {
  std::vector<architecture> passes = file.passes();
  for (architecture& pass : passes) {
    pass = found.leader_of(pass, as_measured);
  }
  return util::sorted(passes);
}

survey survey_of(const source& file, workshop& shop) {
  survey all;
  try {
    for (const compile_db::compile& entry : file.compiles) {
      shop.try_out(entry, file.images, [&](trial& run) {
        const json result = run.answer("survey", [&run] { return measure_configuration(run); });
        add_configuration(all, result, run.inputs());
      });
    }
  } catch (const compile_failure& problem) {
    all = {};
    all.failure = problem.what();
  } catch (const steps::not_for_us& problem) {
    all = {};
    all.kept_because = problem.what();
  }
  const auto are_twins = [&](std::size_t, architecture target, std::size_t higher) {
    const std::pair pair(target, file.images[higher].arch);
    return std::count(all.found.twins.begin(), all.found.twins.end(), pair) > 0;
  };
  all.stand_ins = all.kept_because.empty() && all.failure.empty()
                      ? sharing::stand_ins_for(file.images, all.found, as_measured, are_twins)
                      : file.images;
  return all;
}

}  // namespace smfit::measure
