#include "measure/survey.hpp"

#include <algorithm>
#include <map>

#include "compile/measured_file.hpp"
#include "compile/repeats.hpp"
#include "formats/ptx/kernels.hpp"
#include "util/sorted.hpp"
#include "util/text.hpp"

namespace smfit::measure {
namespace {

using compile::as_measured;
using util::json;

// The host's compile is not run. On real projects it takes about twice as long as its front end.
step_costs costs_of(trial& run, const compile::outcome& done) {
  constexpr double host_steps_per_front_end = 3;
  const nvcc::recipe& recipe = run.recipe();
  const compile::passes& passes = run.work().device_passes();
  const auto seconds_of = [&done](nvcc::tool kind) {
    double sum = 0;
    for (const compile::tool_run& step : done.runs) {
      sum += step.kind == kind ? step.cpu_seconds : 0;
    }
    for (const compile::store_lookup& step : done.lookups) {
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

json measure_configuration(trial& run) {
  const compile::findings found = run.work().make_images();
  std::vector<std::string> idle;
  for (const nvcc::pass& pass : run.recipe().passes) {
    if (ptx::has_only_idle_kernels(os::mapped_file(pass.compile.output).bytes())) {
      idle.push_back(to_string(pass.arch));
    }
  }
  const step_costs costs = costs_of(run, run.so_far());
  const std::vector seconds{costs.host, costs.front_end, costs.optimizer, costs.assembler};
  json result = json::object(
      {{"idle", util::join(idle, " ")},
       {"kept", clause_for(run.work().images().kept())},
       {"seconds", json::list(seconds, [](double time) { return json::decimal(time, 3); })}});
  compile::add_findings(result, found);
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

compile::findings common_findings(const compile::findings& one, const compile::findings& other) {
  compile::findings both{{}, in_both(one.twins, other.twins), one.is_quiet && other.is_quiet};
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
  const compile::findings found = compile::findings_in(result);
  std::vector<architecture> idle;
  for (const image& code : parse_images(result["idle"].string()).images) {
    idle.push_back(code.arch);
  }
  all.found = all.proved.empty() ? found : common_findings(all.found, found);
  all.idle = all.proved.empty() ? util::sorted(idle) : in_both(all.idle, idle);
  all.kept_because = std::max(all.kept_because, result["kept"].string());
  const json* seconds = result["seconds"].array().data();
  for (double* cost :
       {&all.costs.host, &all.costs.front_end, &all.costs.optimizer, &all.costs.assembler}) {
    *cost += std::stod((seconds++)->number());
  }
  all.proved.emplace_back(found, compile::proof_of(inputs, found));
}

}  // namespace

std::size_t cubins_in(const std::vector<image>& images) {
  const std::vector<image> distinct = util::sorted(images);
  return static_cast<std::size_t>(
      std::count_if(distinct.begin(), distinct.end(),
                    [](const image& code) { return code.kind == image_kind::cubin; }));
}

std::vector<architecture> survey::leading_passes(const source& file) const {
  std::vector<architecture> passes = file.passes();
  for (architecture& pass : passes) {
    pass = found.leader_of(pass, as_measured);
  }
  return util::sorted(passes);
}

// A GPU from 10.0 on can be compiled for from an older pass, so ARCHS crosses that line.
std::vector<std::string> survey::archs(const source& file) const {
  constexpr compile::choices across_10{true, true, false};
  // Each pass has whether it serves GPUs beyond its major.
  std::map<architecture, bool> reaches_later;
  for (std::size_t at = 0; at < file.images.size(); ++at) {
    const image& code = file.images[at];
    const architecture pass =
        stand_ins[at].arch.suffix == arch_suffix::f && code.source.suffix == arch_suffix::a
            ? stand_ins[at].arch
            : found.leader_of(code.source, across_10);
    if (!std::binary_search(idle.begin(), idle.end(), code.source)) {
      reaches_later[pass] |= serves_later_gpus(code) || code.arch.gpu.major != pass.gpu.major;
    }
  }
  std::vector<std::string> entries;
  entries.reserve(reaches_later.size());
  for (const auto& [pass, later] : reaches_later) {
    entries.push_back(to_string(pass) + (later ? "+PTX" : ""));
  }
  return entries;
}

survey survey_of(const source& file, workshop& shop) {
  survey all;
  try {
    for (const compile_db::compile& entry : file.compiles) {
      shop.try_out(entry, [&](trial& run) {
        const json result = run.answer("survey", [&run] { return measure_configuration(run); });
        add_configuration(all, result, run.inputs());
      });
    }
  } catch (const compile_failure& problem) {
    all = {};
    all.failure = problem.what();
  } catch (const nvcc::not_for_us& problem) {
    all = {};
    all.kept_because = problem.what();
  }
  const auto are_twins = [&](std::size_t lower, architecture target, std::size_t higher) {
    if (file.images[higher].kind == image_kind::ptx) {
      return all.found.leader_of(file.images[lower].source, as_measured) ==
             all.found.leader_of(file.images[higher].source, as_measured);
    }
    const std::pair pair(target, file.images[higher].arch);
    return std::count(all.found.twins.begin(), all.found.twins.end(), pair) > 0;
  };
  all.stand_ins = all.kept_because.empty() && all.failure.empty()
                      ? compile::stand_ins_for(file.images, as_measured, are_twins)
                      : file.images;
  return all;
}

}  // namespace smfit::measure
