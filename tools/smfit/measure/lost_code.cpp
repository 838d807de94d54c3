#include "measure/lost_code.hpp"

#include "formats/plan_file/plan.hpp"
#include "nvcc/architectures.hpp"
#include "util/files.hpp"
#include "util/json.hpp"
#include "util/ranges.hpp"

namespace smfit::measure {
namespace {

// Both passes are in one compile, so that they see one __CUDA_ARCH_LIST__.
std::optional<problem> lost_on(capability gpu, architecture gpu_pass, architecture loaded,
                               const source& file, trial_runner& trials) {
  std::optional<problem> lost;
  for (const compile_db::compile_entry& entry : file.compiles) {
    compile_db::compile_entry with_both = entry;
    util::append(with_both.run.command,
                 {nvcc::flag_for_pass(gpu_pass), nvcc::flag_for_pass(loaded)});
    if (file.is_planned) {
      with_both.run.command.push_back("-DSMFIT_PLANNED_" +
                                      std::to_string(gpu_pass.gpu.number() * 10));
    }
    try {
      trials.try_out(with_both, [&](trial& run) {
        const comparison result = run.compare(gpu_pass, loaded);
        const std::string start = to_string(gpu) + " runs the " + to_string(loaded) + " pass, and ";
        if (!result.have_one_key) {
          lost = {gpu, result.first_difference,
                  start + "the source has other code for " + to_string(gpu_pass), ""};
        } else if (!result.obstacle.empty()) {
          lost = {gpu, {}, start + "may lose code, since the source has " + result.obstacle, ""};
        }
      });
    } catch (const compile_failure&) {
      // A failure counts only if the source does not compile as the build has it either.
      trials.try_out(entry, [&](trial& run) { run.compare(loaded, loaded); });
    }
  }
  return lost;
}

}  // namespace

lost_code_finder::lost_code_finder(const compile_db::database& build,
                                   const std::vector<source>& sources) {
  for (const source& file : sources) {
    util::append(images_, file.images);
  }
  images_ = util::sorted(images_);

  const std::string path = build.build_folder + "/smfit-plan.json";
  if (!util::file_exists(path)) {
    return;
  }
  for (const plan_file::planned_target& target : plan_file::read_plan_file(path)) {
    for (const plan_file::planned_source& file : target.sources) {
      served_[{target.name, file.path}] = file.served;
    }
  }
}

// Without a plan, the build is for every GPU that any of its sources names.
std::vector<capability> lost_code_finder::gpus_of(const source& file) const {
  const auto planned = served_.find({file.target, file.path});
  return planned != served_.end() ? planned->second : named_gpus(images_);
}

// Returns the GPU's own pass, with the most specific suffix that the build uses for that GPU.
architecture lost_code_finder::own_pass(capability gpu, architecture loaded) const {
  architecture gpu_pass{gpu, loaded.suffix};
  for (const image& code : images_) {
    if (present_number(code.arch.gpu) == gpu &&
        (gpu_pass.gpu != code.arch.gpu || gpu_pass < code.arch)) {
      gpu_pass = code.arch;
    }
  }
  return gpu_pass;
}

source_check lost_code_finder::check(const source& file, trial_runner& trials) const {
  source_check result{&file};
  try {
    for (const capability gpu : gpus_of(file)) {
      const std::optional<image> loaded = loaded_image(file.images, gpu);
      if (loaded && loaded->source < own_pass(gpu, loaded->source)) {
        result.how = source_check::basis::compared;
        if (auto lost = lost_on(gpu, own_pass(gpu, loaded->source), loaded->source, file, trials)) {
          result.problems.push_back(std::move(*lost));
        }
      }
    }
  } catch (const compile_failure& failure) {
    result.problems.push_back(problem_of(failure));
  } catch (const nvcc::not_for_us& reason) {
    result.problems.push_back(
        {{}, {}, std::string("it cannot be checked, as ") + reason.what(), ""});
  }
  return result;
}

}  // namespace smfit::measure
