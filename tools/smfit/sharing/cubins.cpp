#include "sharing/cubins.hpp"

#include "check/twins.hpp"
#include "formats/ptx/kernels.hpp"
#include "util/files.hpp"
#include "util/parallel.hpp"

namespace smfit::sharing {

const steps::assembly& cubins::assembly_of(std::size_t place) const {
  const steps::recipe& recipe = runner_.steps();
  return recipe.assemblies.at(recipe.images[place].assembly.value_or(recipe.assemblies.size()));
}

std::string cubins::file_of(std::size_t place, architecture target) const {
  const steps::assembly& own = assembly_of(place);
  return own.output + (target == runner_.steps().images[place].code.arch ? "" : ".family.cubin");
}

// nvcc's step, for another target or for the sample where those are given.
steps::step cubins::step_for(std::size_t place, architecture target, const std::string& sample) {
  const steps::assembly& own = assembly_of(place);
  const steps::pass& pass = runner_.steps().passes[own.pass];
  steps::step made{own.line, file_of(place, target) + (sample.empty() ? "" : ".sample.cubin"),
                   own.place};
  if (made.output == own.output) {
    return made;
  }
  architecture source = pass.arch;
  if (target != runner_.steps().images[place].code.arch) {
    source.suffix = std::min(source.suffix, arch_suffix::f);
    made.line = steps::replaced(made.line, "-arch=sm_" + steps::nvcc_name(own.target),
                                "-arch=sm_" + steps::nvcc_name(target));
  }
  const std::string input = made.output + ".ptx";
  util::write_file(input,
                   ptx::with_target(sample.empty() ? util::read_file(pass.compile.output) : sample,
                                    "sm_" + steps::nvcc_name(source)));
  made.line = steps::replaced(made.line, own.output, made.output);
  made.line = steps::replaced(made.line, pass.compile.output, input);
  return made;
}

void cubins::run_once(const steps::step& own, bool is_as_nvcc_has_it) {
  std::unique_lock<std::mutex> held(lock_);
  if (own.output.empty() || seconds_.count(own.output) == 0) {
    held.unlock();
    // sccache has no use for a step that writes nothing.
    const auto way =
        own.output.empty() ? steps::runner::through::shell : steps::runner::through::cache;
    const double seconds =
        (is_as_nvcc_has_it ? runner_.run(own, way) : runner_.run_changed(own, way)).cpu_seconds;
    held.lock();
    seconds_[own.output] = seconds;
  }
}

void cubins::assemble_whole(std::size_t place, architecture target) {
  const steps::assembly& own = assembly_of(place);
  const steps::step wanted = step_for(place, target, "");
  run_once(wanted, wanted.line == own.line && passes_.leader_of(own.pass) == own.pass);
}

std::string cubins::sample_for(std::size_t place) {
  const std::size_t leader = passes_.leader_of(assembly_of(place).pass);
  const auto [entry, is_new] = samples_.try_emplace(leader);
  if (is_new && !thorough_) {
    const os::mapped_file whole(runner_.steps().passes[leader].compile.output);
    std::string sample = ptx::sample_of_kernels(whole.bytes());
    entry->second = sample.size() * 3 < whole.bytes().size() ? std::move(sample) : "";
  }
  return entry->second;
}

bool cubins::are_twins(std::size_t lower, architecture target, std::size_t higher) {
  const std::string sample = sample_for(lower);
  const std::pair<std::size_t, architecture> sides[] = {
      {lower, target}, {higher, runner_.steps().images[higher].code.arch}};
  std::optional<check::machine_code> codes[2];
  util::in_parallel(2, runner_.threads(), [&](std::size_t side) {
    const auto [place, own_target] = sides[side];
    const steps::step own = step_for(place, own_target, sample);
    if (own.line == assembly_of(place).line) {
      assemble_whole(place, own_target);
    } else if (!util::file_exists(own.output)) {
      // It fails where the family lacks an instruction, or the toolkit has no families.
      const os::process_result result = runner_.attempt(own.line, steps::runner::through::cache);
      const std::lock_guard<std::mutex> held(lock_);
      saved_ -= sample.empty() ? 0 : result.cpu_seconds;
      if (!result.succeeded()) {
        return;
      }
      if (result.errors.empty() && result.output.empty()) {
        seconds_[own.output] = result.cpu_seconds;
      }
    }
    codes[side] = check::machine_code_of(binary::elf_file(os::mapped_file(own.output).bytes()));
  });
  const auto& lower_code = codes[0];
  const auto& higher_code = codes[1];
  return lower_code && higher_code && check::are_twins(*lower_code, *higher_code);
}

void cubins::assemble(const std::vector<image>& stand_ins) {
  const steps::recipe& recipe = runner_.steps();
  util::in_parallel(recipe.assemblies.size(), runner_.threads(), [&](std::size_t index) {
    const steps::assembly& own = recipe.assemblies[index];
    if (own.output.empty()) {
      run_once(own, passes_.leader_of(own.pass) == own.pass);
    }
    for (std::size_t place = 0; place < stand_ins.size(); ++place) {
      const steps::packed_image& packed = recipe.images[place];
      if (packed.assembly == index && stand_ins[place].arch.gpu == packed.code.arch.gpu) {
        assemble_whole(place, stand_ins[place].arch);
      }
    }
  });
  for (std::size_t place = 0; place < stand_ins.size(); ++place) {
    const auto kept = std::find(stand_ins.begin(), stand_ins.end(), stand_ins[place]);
    const auto first = static_cast<std::size_t>(kept - stand_ins.begin());
    if (recipe.images[place].assembly && first != place &&
        seconds_.count(assembly_of(place).output) == 0) {
      saved_ += seconds_[file_of(first, kept->arch)];
    }
  }
}

}  // namespace smfit::sharing
