#include "sharing/compilation.hpp"

#include "formats/binary/stand_ins.hpp"
#include "nvcc/options.hpp"
#include "sharing/repeats.hpp"
#include "util/digest.hpp"
#include "util/parallel.hpp"
#include "util/paths.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::sharing {
namespace {

using steps::replaced;

// The witness is not documented. A release is added here once tests/program/compile passes on it.
constexpr util::version proved_releases[] = {{12, 4}, {12, 6}, {12, 8}, {12, 9}, {13, 0},
                                             {13, 1}, {13, 2}, {13, 4}, {13, 5}};
constexpr util::version first_release_with_a_seed{12, 9};

// Change it with the rules for comparing programs, so that old findings are not trusted.
constexpr std::string_view edition_of_rules = "1";

// Where a file was found does not count, since its text does.
std::string without_places(std::string_view text, bool keeps_line_numbers,
                           const std::vector<std::string>& folders) {
  std::string kept;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    at += line.size() + 1;
    if (line.substr(0, 2) != "# ") {
      kept.append(line) += '\n';
    } else if (keeps_line_numbers) {
      kept.append(line.substr(0, line.find('"'))) += '\n';
    }
  }
  for (const std::string& folder : folders) {
    if (folder != "/") {
      const std::string start = '"' + folder + '/';
      kept = replaced(kept, start, "\"");
    }
  }
  return kept;
}

std::vector<std::string> words_of(const steps::step& own) {
  return util::split_words(own.line, util::quoting::shell);
}

}  // namespace

compilation::compilation(steps::runner& runner, const choices& chosen)
    : runner_(runner),
      recipe_(runner.steps()),
      chosen_(chosen),
      passes_(runner, chosen),
      cubins_(runner, passes_, chosen.thorough),
      stand_ins_(recipe_.codes()) {
  if (std::count(std::begin(proved_releases), std::end(proved_releases), recipe_.release) == 0) {
    throw steps::not_for_us("smfit's tests have not proved its comparison on CUDA " +
                            recipe_.release.text());
  }
}

bool compilation::may_gain() const {
  const auto neighbours_share = [this](const steps::pass& one, const steps::pass& other) {
    return may_share(one.arch, other.arch, chosen_);
  };
  const auto is_cubin = [](const image& code) { return code.kind == image_kind::cubin; };
  return std::adjacent_find(recipe_.passes.begin(), recipe_.passes.end(), neighbours_share) !=
             recipe_.passes.end() ||
         (chosen_.drops_repeats &&
          std::count_if(stand_ins_.begin(), stand_ins_.end(), is_cubin) > 1);
}

void compilation::preprocess() {
  util::in_parallel(recipe_.preprocessing.size(), runner_.threads(),
                    [this](std::size_t index) { runner_.run(recipe_.preprocessing[index]); });
}

std::string compilation::inputs(std::vector<std::string> folders) const {
  std::sort(folders.rbegin(), folders.rend());
  util::digest all;
  all.add(edition_of_rules).add(recipe_.build).add(to_string(recipe_.codes()));
  for (const steps::pass& own : recipe_.passes) {
    const os::mapped_file text(own.preprocess.output);
    all.add(own.flags).add(without_places(text.bytes(), recipe_.records_lines, folders));
  }
  all.add(without_places(os::mapped_file(recipe_.host_text).bytes(), false, folders));
  for (const steps::packed_image& packed : recipe_.images) {
    for (const std::string& word : packed.assembly ? words_of(recipe_.assemblies[*packed.assembly])
                                                   : std::vector<std::string>()) {
      all.add(detail::starts_with(word, runner_.folder()) ? "" : word);
    }
  }
  return all.text();
}

// With no seed, the names in a source that defines nothing external hold a process's number.
void compilation::run_host_front_end(const std::string& seed) {
  steps::step own = recipe_.host_front_end;
  if (!(recipe_.release < first_release_with_a_seed) &&
      own.line.find(" --frandom-seed ") == std::string::npos) {
    const std::string number = std::to_string(std::stoul(util::sha256(seed).substr(0, 8), {}, 16));
    own.line = replaced(own.line, " --gen_module_id_file ",
                        " --gen_module_id_file --frandom-seed " + number + ' ');
  }
  runner_.run_changed(own);
}

std::string compilation::reason_to_keep() const {
  if (recipe_.is_relocatable) {
    return "it is relocatable";
  }
  if (passes_.holds_cub_or_thrust()) {
    return "it holds CUB or Thrust, which read a kernel's ptxVersion";
  }
  return reads_image_labels(os::mapped_file(recipe_.host_text).bytes())
             ? "it reads a kernel's ptxVersion or binaryVersion"
             : "";
}

void compilation::compile_device_code(const findings* known) {
  passes_.make_ptx(known);
  found_ = known != nullptr ? *known : passes_.found();
  kept_because_ = chosen_.drops_repeats ? reason_to_keep() : "";
  if (!chosen_.drops_repeats || !kept_because_.empty()) {
    return;
  }
  const auto are_twins = [&](std::size_t lower, architecture target, std::size_t higher) {
    const std::pair pair(target, recipe_.images[higher].code.arch);
    if (known == nullptr && cubins_.are_twins(lower, target, higher)) {
      found_.twins.push_back(pair);
    }
    return std::count(found_.twins.begin(), found_.twins.end(), pair) > 0;
  };
  stand_ins_ = stand_ins_for(recipe_.codes(), found_, chosen_, are_twins);
}

void compilation::pack() {
  cubins_.assemble(stand_ins_);
  steps::step own = recipe_.pack;
  for (std::size_t place = 0; place < stand_ins_.size(); ++place) {
    const steps::packed_image& packed = recipe_.images[place];
    const image& stand_in = stand_ins_[place];
    if (stand_in == packed.code) {
      continue;
    }
    const std::string option = '"' + packed.option + '"';
    if (own.line.find(option) == std::string::npos) {
      throw steps::not_for_us("smfit cannot read nvcc's options for fatbinary");
    }
    const bool is_widened =
        stand_in.kind == image_kind::cubin && stand_in.arch.gpu == packed.code.arch.gpu;
    own.line = replaced(
        own.line, option,
        !is_widened ? ""
                    : steps::for_shell("--image3=kind=elf,sm=" + steps::nvcc_name(stand_in.arch) +
                                       ",file=" + cubins_.file_of(place, stand_in.arch)));
  }
  if (const std::string mark = binary::stand_in_mark(recipe_.codes(), stand_ins_); !mark.empty()) {
    const auto name = nvcc::last_value(words_of(own), {"--ident"});
    own.line = replaced(own.line, "--ident=\"" + name.value_or("") + '"', "") + " --ident=" +
               steps::for_shell(name.value_or(util::file_name(recipe_.source)) + mark);
  }
  runner_.run_changed(own);
}

void compilation::write_object() {
  steps::step own = recipe_.host_compile;
  const std::vector<std::string> words = words_of(own);
  const auto asks_for_debug_information = [](const std::string& word) {
    return detail::starts_with(word, "-g");
  };
  if (std::any_of(words.begin(), words.end(), asks_for_debug_information)) {
    own.line += ' ' + steps::for_shell("-fdebug-prefix-map=" + runner_.folder() + "=.");
    runner_.run_changed(own);
  } else {
    runner_.run(own, steps::runner::through::cache);
  }
}

}  // namespace smfit::sharing
