#include "compile/cubins.hpp"

#include "formats/binary/stand_ins.hpp"
#include "formats/binary/twins.hpp"
#include "formats/ptx/text.hpp"
#include "util/digest.hpp"
#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::compile {
namespace {

// ptxas reads its PTX, and the dates of the sources whose lines that records.
std::string input_of_ptxas(const nvcc::step& step, const workspace& space) {
  const os::mapped_file ptx(step.input);
  std::set<std::string> sources;
  for (const auto& entry : program::files_named_in(ptx.bytes())) {
    sources.insert(entry.second);
  }
  return util::digest_of(ptx.bytes()) + (sources.empty() ? "" : dates_of(sources, space));
}

bool have_same_machine_code(const std::string& first, const std::string& second) {
  const auto code_of = [](const std::string& path) {
    return binary::machine_code_of(binary::elf_file(os::mapped_file(path).bytes()));
  };
  return binary::are_twins(code_of(first), code_of(second));
}

// The failure of a step that smfit has changed may be smfit's own, so plain nvcc must try.
void run_changed_step(nvcc::plain_reason reason, const std::function<void()>& run) {
  try {
    run();
  } catch (const step_failed& failure) {
    if (failure.was_killed) {
      throw;
    }
    throw nvcc::not_for_us(reason);
  }
}

}  // namespace

graph::node cubins::add_to(graph& steps, const known_repeats* known) {
  const nvcc::recipe& recipe = space_.recipe();
  if (chosen_.drops_repeats) {
    kept_ =
        reason_to_keep(recipe.is_relocatable, os::mapped_file(recipe.host_front_end.input).bytes());
  }
  // A measured file has the twins of passes that were not shared across 10.0.
  if (drops() && known != nullptr && known->is_quiet && !chosen_.across_10) {
    knows_twins_ = true;
    twins_ = known->twins;
  }
  std::vector<graph::need> needs;
  needs.reserve(recipe.passes.size());
  for (std::size_t pass = 0; pass < recipe.passes.size(); ++pass) {
    needs.push_back(passes_.ptx_of(pass));
  }
  for (const nvcc::assembly& step : recipe.assemblies) {
    if (!is_known_twin(step)) {
      needs.push_back(
          {steps.add(step.place, {passes_.ptx_of(step.pass)}, [&] { assemble(step); })});
    }
  }
  return steps.add(recipe.pack.place, needs, [this] { choose_images(); });
}

bool cubins::is_known_twin(const nvcc::assembly& step) const {
  return !step.output.empty() && util::any_of(twins_, [&](const auto& pair) {
    return step.arch == pair.second ||
           (step.arch->gpu == pair.first.gpu && step.arch != pair.first);
  });
}

// ptxas names its files in its messages, and under -G in the cubin. sccache has no use for a step
// that writes nothing.
void cubins::make(const nvcc::step& step) {
  const std::string ptx = stored_.is_on() ? input_of_ptxas(step, space_) : "";
  stored_.make(step, step.output.empty() ? space_.process_for(step) : space_.through_sccache(step),
               {ptx, ptx + util::file_name(step.input) + ' ' + util::file_name(step.output)},
               [this](const step_result& result) {
                 return result.said.empty() && !space_.recipe().has_device_debug ? 0 : 1;
               });
}

void cubins::assemble(const nvcc::assembly& step) {
  if (passes_.leader_of(step.pass) == step.pass) {
    make(step);
  } else {
    run_changed_step(nvcc::plain_reason::lent_ptx_refused, [&] { make(step); });
  }
}

// Returns the file of an image's cubin for `target`, which is the image's own architecture or its
// family. Returns nothing where the family lacks an instruction, or the toolkit has no families.
std::string cubins::cubin_of(std::size_t place, architecture target) {
  const nvcc::packed_image& packed = image_at(place);
  nvcc::assembly step = space_.recipe().assemblies.at(packed.assembly.value_or(-1));
  if (target == packed.code.arch) {
    if (!util::file_exists(step.output)) {
      assemble(step);
    }
    return step.output;
  }
  const std::string own_ptx = step.input;
  step.set_input(step.output + ".family.ptx");
  step.set_output(step.output + ".family.cubin");
  step.set_value("-arch", "sm_" + nvcc::name_of(target));
  step.arch = target;
  // nvcc has no such step, so it gets a place of its own, and its messages are taken back.
  step.place = 0;
  if (!util::file_exists(step.input)) {
    architecture source = packed.code.source;
    source.suffix = std::min(source.suffix, arch_suffix::f);
    util::write_file(step.input,
                     ptx::with_target(util::read_file(own_ptx), "sm_" + nvcc::name_of(source)));
    try {
      make(step);
    } catch (const step_failed& failure) {
      if (failure.was_killed) {
        throw;
      }
    }
    space_.say(step, {});
  }
  return util::file_exists(step.output) ? step.output : "";
}

bool cubins::are_twins(std::size_t lower, architecture target, std::size_t higher) {
  if (!image_at(higher).assembly) {
    return ptx::with_target(util::read_file(image_at(lower).file), "") ==
           ptx::with_target(util::read_file(image_at(higher).file), "");
  }
  const std::pair pair(target, image_at(higher).code.arch);
  if (knows_twins_) {
    return util::contains(twins_, pair);
  }
  const std::string& lower_file = image_at(lower).file;
  if (!have_same_machine_code(lower_file, image_at(higher).file)) {
    return false;
  }
  if (const std::string kept = cubin_of(lower, target);
      kept != lower_file && (kept.empty() || !have_same_machine_code(kept, lower_file))) {
    return false;
  }
  twins_.push_back(pair);
  return true;
}

void cubins::choose_images() {
  stand_ins_ = space_.recipe().codes();
  if (drops()) {
    stand_ins_ = stand_ins_for(stand_ins_, chosen_,
                               [this](std::size_t lower, architecture target, std::size_t higher) {
                                 return are_twins(lower, target, higher);
                               });
  }
}

void cubins::pack(nvcc::step step) {
  const nvcc::recipe& recipe = space_.recipe();
  util::digest images;
  for (std::size_t place = 0; place < stand_ins_.size(); ++place) {
    const nvcc::packed_image& packed = image_at(place);
    const architecture kept = stand_ins_[place].arch;
    const auto option = std::find(step.words.begin(), step.words.end(), packed.option);
    if (kept.gpu != packed.code.arch.gpu) {
      step.words.erase(option);
      continue;
    }
    const std::string file = packed.assembly ? cubin_of(place, kept) : packed.file;
    if (kept != packed.code.arch) {
      *option = "--image3=kind=elf,sm=" + nvcc::name_of(kept) + ",file=" + file;
    }
    images.add(stored_.is_on() ? util::digest_of(os::mapped_file(file).bytes()) : "");
  }
  if (const std::string mark = binary::stand_in_mark(recipe.codes(), stand_ins_); !mark.empty()) {
    if (step.value("--ident").empty()) {
      step.words.push_back("--ident=" + util::file_name(recipe.source));
    }
    step.set_value("--ident", step.value("--ident") + mark);
  }
  run_changed_step(nvcc::plain_reason::fatbinary_failed, [&] {
    stored_.make(step, space_.process_for(step), {images.text()}, [](const auto&) { return 0; });
  });
}

}  // namespace smfit::compile
