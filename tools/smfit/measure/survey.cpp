#include "measure/survey.hpp"

#include <algorithm>
#include <map>

#include "compile/measured_file.hpp"
#include "compile/repeats.hpp"
#include "compile/wording.hpp"
#include "formats/binary/names.hpp"
#include "formats/ptx/idle.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::measure {
namespace {

using compile::as_measured;
using util::json;

// The host's compile is not run. On real projects it takes about twice as long as its front end.
step_costs costs_of(trial& run, const compile::compile_outcome& outcome) {
  constexpr double host_steps_per_front_end = 3;
  const nvcc::recipe& recipe = run.recipe();
  const compile::passes& passes = run.work().device_passes();
  const auto seconds_of = [&outcome](nvcc::tool kind) {
    double sum = 0;
    for (const compile::tool_run& step : outcome.runs) {
      sum += step.kind == kind ? step.cpu_seconds : 0;
    }
    for (const compile::store_lookup& step : outcome.lookups) {
      sum += step.kind == kind ? step.cpu_seconds : 0;
    }
    return sum;
  };
  const auto count = static_cast<double>(recipe.passes.size());
  step_costs costs{seconds_of(nvcc::tool::cudafe) * host_steps_per_front_end,
                   seconds_of(nvcc::tool::preprocessor) / (count + 1), 0,
                   seconds_of(nvcc::tool::ptxas) /
                       static_cast<double>(std::max<std::size_t>(cubins_in(recipe.codes()), 1))};
  for (std::size_t pass = 0; pass < recipe.passes.size(); ++pass) {
    costs.front_end += passes.front_end_seconds(pass) / count;
    costs.optimizer += passes.optimizer_seconds(passes.leader_of(pass)) / count;
  }
  return costs;
}

bool has_only_idle_kernels(std::string_view text) {
  std::set<bool> kinds;
  for (const auto& [symbol, is_idle] : ptx::idleness_of_kernels(text)) {
    if (!binary::is_helper_kernel(symbol)) {
      kinds.insert(is_idle);
    }
  }
  return kinds == std::set{true};
}

json measure_configuration(trial& run) {
  const compile::known_repeats repeats = run.work().make_images();
  std::vector<std::string> idle;
  for (const nvcc::pass& pass : run.recipe().passes) {
    if (has_only_idle_kernels(os::mapped_file(pass.compile.output).bytes())) {
      idle.push_back(to_string(pass.arch));
    }
  }
  const step_costs costs = costs_of(run, run.so_far());
  const std::vector seconds{costs.host, costs.front_end, costs.optimizer, costs.assembler};
  json result = json::object(
      {{"idle", util::join(idle, " ")},
       {"kept", clause_for(run.work().images().kept())},
       {"seconds", json::list(seconds, [](double time) { return json::decimal(time, 3); })}});
  compile::add_repeats(result, repeats);
  return result;
}

template <class Item>
std::vector<Item> in_both(const std::vector<Item>& left, const std::vector<Item>& right) {
  return util::filtered(left, [&right](const Item& item) { return util::contains(right, item); });
}

compile::known_repeats common_repeats(const compile::known_repeats& left,
                                      const compile::known_repeats& right) {
  compile::known_repeats both{
      {}, in_both(left.twins, right.twins), left.is_quiet && right.is_quiet};
  for (const std::vector<architecture>& first : left.programs) {
    for (const std::vector<architecture>& second : right.programs) {
      if (std::vector<architecture> group = in_both(first, second); !group.empty()) {
        both.programs.push_back(std::move(group));
      }
    }
  }
  both.programs = util::sorted(both.programs);
  return both;
}

void add_configuration(survey& surveyed, const json& result, const std::string& inputs) {
  const compile::known_repeats repeats = compile::repeats_in(result);
  const auto idle = util::transformed(parse_images(result["idle"].string()).images, &image::arch);
  surveyed.repeats = surveyed.proved.empty() ? repeats : common_repeats(surveyed.repeats, repeats);
  surveyed.idle = surveyed.proved.empty() ? util::sorted(idle) : in_both(surveyed.idle, idle);
  surveyed.kept_because = std::max(surveyed.kept_because, result["kept"].string());
  const json* seconds = result["seconds"].array().data();
  for (double* cost : {&surveyed.costs.host, &surveyed.costs.front_end, &surveyed.costs.optimizer,
                       &surveyed.costs.assembler}) {
    *cost += std::stod((seconds++)->number());
  }
  surveyed.proved.emplace_back(repeats, compile::proof_of(inputs, repeats));
}

}  // namespace

std::size_t cubins_in(const std::vector<image>& images) {
  return util::count_if(util::sorted(images),
                        [](const image& code) { return code.kind == image_kind::cubin; });
}

std::vector<architecture> survey::leading_passes() const {
  return util::sorted(util::transformed(
      file->passes(), [this](architecture pass) { return repeats.leader_of(pass, as_measured); }));
}

// A GPU from 10.0 on can be compiled for from an older pass, so ARCHS crosses that line.
std::vector<std::string> survey::archs() const {
  constexpr compile::choices across_10{true, true, false};
  // Each pass has whether it serves GPUs beyond its major.
  std::map<architecture, bool> reaches_later;
  for (std::size_t at = 0; at < file->images.size(); ++at) {
    const image& code = file->images[at];
    const architecture pass =
        stand_ins[at].arch.suffix == arch_suffix::f && code.source.suffix == arch_suffix::a
            ? stand_ins[at].arch
            : repeats.leader_of(code.source, across_10);
    if (!std::binary_search(idle.begin(), idle.end(), code.source)) {
      reaches_later[pass] |= serves_later_gpus(code) || code.arch.gpu.major != pass.gpu.major;
    }
  }
  return util::transformed(reaches_later, [](const auto& entry) {
    return to_string(entry.first) + (entry.second ? "+PTX" : "");
  });
}

survey survey_of(const source& file, trial_runner& trials) {
  survey surveyed;
  try {
    for (const compile_db::compile_entry& entry : file.compiles) {
      trials.try_out(entry, [&](trial& run) {
        const json result = run.answer("survey", [&run] { return measure_configuration(run); });
        add_configuration(surveyed, result, run.inputs());
      });
    }
  } catch (const compile_failure& problem) {
    surveyed = {};
    surveyed.failure = problem.what();
  } catch (const nvcc::not_for_us& problem) {
    surveyed = {};
    surveyed.kept_because = problem.what();
  }
  surveyed.file = &file;
  const auto are_twins = [&](std::size_t lower, architecture target, std::size_t higher) {
    if (file.images[higher].kind == image_kind::ptx) {
      return surveyed.repeats.leader_of(file.images[lower].source, as_measured) ==
             surveyed.repeats.leader_of(file.images[higher].source, as_measured);
    }
    const std::pair pair(target, file.images[higher].arch);
    return util::contains(surveyed.repeats.twins, pair);
  };
  surveyed.stand_ins = surveyed.kept_because.empty() && surveyed.failure.empty()
                           ? compile::stand_ins_for(file.images, as_measured, are_twins)
                           : file.images;
  return surveyed;
}

}  // namespace smfit::measure
