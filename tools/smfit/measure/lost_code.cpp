#include "measure/lost_code.hpp"

#include "util/files.hpp"
#include "util/json.hpp"
#include "util/sorted.hpp"

namespace smfit::measure {
namespace {

// Both passes are in one compile, so that they see one __CUDA_ARCH_LIST__.
std::optional<problem> lost_on(capability gpu, architecture own, architecture loaded,
                               const source& file, workshop& shop) {
  std::optional<problem> lost;
  for (const compile_db::compile& entry : file.compiles) {
    compile_db::compile with_own = entry;
    for (const architecture pass : {own, loaded}) {
      const std::string name = "compute_" + nvcc::name_of(pass);
      with_own.run.command.push_back("-gencode=arch=" + name + ",code=" += name);
    }
    if (file.is_planned) {
      with_own.run.command.push_back("-DSMFIT_PLANNED_" + std::to_string(own.gpu.number() * 10));
    }
    try {
      shop.try_out(with_own, [&](trial& run) {
        const comparison found = run.compare(own, loaded);
        const std::string start = to_string(gpu) + " runs the " + to_string(loaded) + " pass, and ";
        if (!found.have_one_key) {
          lost = {gpu, found.first_difference,
                  start + "the source has other code for " + to_string(own), ""};
        } else if (!found.obstacle.empty()) {
          lost = {gpu, {}, start + "may lose code, since the source has " + found.obstacle, ""};
        }
      });
    } catch (const compile_failure&) {
      // That is a finding only if the source does not compile as the build has it either.
      shop.try_out(entry, [&](trial& run) { run.compare(loaded, loaded); });
    }
  }
  return lost;
}

}  // namespace

lost_code_finder::lost_code_finder(const compile_db::database& build,
                                   const std::vector<source>& sources) {
  for (const source& file : sources) {
    images_.insert(images_.end(), file.images.begin(), file.images.end());
  }
  images_ = util::sorted(images_);

  const std::string path = build.build_folder + "/smfit-plan.json";
  if (!util::file_exists(path)) {
    return;
  }
  const auto add = [this](const std::string& target, const util::json& part) {
    for (const util::json& file : part["sources"].array()) {
      std::vector<capability>& gpus = served_[{target, file.string()}];
      for (const util::json& served : part["serves"].fields()) {
        if (const auto gpu = parse_capability(served.name())) {
          gpus.push_back(*gpu);
        }
      }
    }
  };
  const std::string text = util::read_file(path);
  try {
    const util::json plan = util::json::parse(text);
    for (const util::json& target : plan["targets"].array()) {
      add(target["name"].string(), target["others"]);
      for (const util::json& kernel : target["kernels"].array()) {
        add(target["name"].string(), kernel);
      }
    }
  } catch (const util::error& failure) {
    throw util::error(path + ": " + failure.what());
  }
}

// Without a plan, the build is for every GPU that any of its sources names.
std::vector<capability> lost_code_finder::gpus_of(const source& file) const {
  const auto planned = served_.find({file.target, file.path});
  return planned != served_.end() ? util::sorted(planned->second) : named_gpus(images_);
}

// With the most specific suffix that the build uses for that GPU.
architecture lost_code_finder::own_pass(capability gpu, architecture loaded) const {
  architecture own{gpu, loaded.suffix};
  for (const image& code : images_) {
    if (present_number(code.arch.gpu) == gpu && (own.gpu != code.arch.gpu || own < code.arch)) {
      own = code.arch;
    }
  }
  return own;
}

source_check lost_code_finder::check(const source& file, workshop& shop) const {
  source_check found;
  try {
    for (const capability gpu : gpus_of(file)) {
      const std::optional<image> loaded = loaded_image(file.images, gpu);
      if (loaded && loaded->source < own_pass(gpu, loaded->source)) {
        found.how = source_check::basis::compared;
        if (auto lost = lost_on(gpu, own_pass(gpu, loaded->source), loaded->source, file, shop)) {
          found.problems.push_back(std::move(*lost));
        }
      }
    }
  } catch (const compile_failure& failure) {
    found.problems.push_back(problem_of(failure));
  } catch (const nvcc::not_for_us& reason) {
    found.problems.push_back(
        {{}, {}, std::string("it cannot be checked, as ") + reason.what(), ""});
  }
  return found;
}

}  // namespace smfit::measure
