#include "compile/host.hpp"

#include <cstring>
#include <filesystem>

#include "formats/binary/elf.hpp"
#include "program/lines.hpp"
#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::compile {
namespace {

// With these flags, and those that start so, the compiler reads only its text, and writes only the
// object.
bool is_plain_flag(const std::string& word) {
  static const std::vector<std::string> starts = util::split_at(
      "-D -I -O -U -W -m -std= -pedantic -pthread -pipe -g --std= --sysroot --gcc-toolchain "
      "--target= -stdlib= -Qunused -fno- -fPIC -fPIE -fpic -fpie -fabi-version -falign- "
      "-fasynchronous-unwind-tables -fcf-protection -fcolor-diagnostics -fconcepts -fconstexpr- "
      "-fdata-sections -fdebug-prefix-map -fdiagnostics-color -fdiagnostics-show -fexceptions "
      "-ffast-math -ffile-prefix-map -ffp-contract -ffunction-sections -finline -fmacro-prefix-map "
      "-fmax-errors -fmessage-length -fomit-frame-pointer -fopenmp -fpermissive -frandom-seed "
      "-frtti -fsigned-char -fstack-clash-protection -fstack-protector -fstrict- -ftemplate- "
      "-ftree-vectorize -funroll-loops -funsigned-char -funwind-tables -fvisibility -fwrapv",
      " ");
  const auto is_start = [&word](std::string_view start) { return starts_with(word, start); };
  return nvcc::is_any(word, {"-c", "-w"}) ||
         (util::any_of(starts, is_start) && !is_start("-Wa,") && !is_start("-Wp,") &&
          !is_start("-gsplit") && !is_start("-mllvm"));
}

// The file's own name stands in for its path, which the object could otherwise hold.
void write_included_file(const std::string& path, std::string_view text) {
  util::write_file(
      path, "#line 1 " + util::json_string(util::file_name(path)) + '\n' + std::string(text));
}

// The fatbin is all of its section, and only the section's start is referred to. So the section can
// move to the end of the file, with another size.
std::string with_fatbin(std::string object, std::string_view fatbin, const char* section_name) {
  constexpr std::size_t size_of_empty_fatbin = 16;
  constexpr std::size_t alignment = 8;
  const binary::elf_file file(object);
  const binary::elf_section* section = file.find(section_name);
  if (section == nullptr || file.contents(*section).size() != size_of_empty_fatbin) {
    throw nvcc::not_for_us(nvcc::plain_reason::data_beside_fatbin);
  }
  const std::size_t header_place =
      file.header().e_shoff + (sizeof(Elf64_Shdr) * (section - file.sections().data()));
  Elf64_Shdr header = static_cast<const Elf64_Shdr&>(*section);
  const auto pad = [&object] {
    object.resize((object.size() + alignment - 1) / alignment * alignment);
  };
  object.replace(header.sh_offset, header.sh_size, header.sh_size, '\0');
  pad();
  header.sh_offset = object.size();
  object += fatbin;
  pad();
  header.sh_size = object.size() - header.sh_offset;
  std::memcpy(&object[header_place], &header, sizeof header);
  return object;
}

}  // namespace

host_step::host_step(workspace& space, step_store& stored)
    : space_(space), stored_(stored), folder_(space.folder() + "host/") {
  const nvcc::step& step = space.recipe().host_compile;
  for (std::size_t at = 1; at < step.words.size(); ++at) {
    const std::string& word = step.words[at];
    has_debug_information_ |= starts_with(word, "-g") && word != "-g0";
    if (!nvcc::take_value(step.words, at, {"-o", "-x", "-D", "-I", "-U", "-isystem", "-include"})) {
      runs_apart_ &= word == step.input || is_plain_flag(word);
    }
  }
}

nvcc::step host_step::packing() const {
  nvcc::step step = space_.recipe().pack;
  if (!runs_apart_) {
    step.output = step.value("--embedded-fatbin");
    return step;
  }
  step.words = nvcc::without_options(step.words, [&step](std::size_t& at) {
    return nvcc::take_value(step.words, at, {"--embedded-fatbin"}).has_value();
  });
  return step;
}

nvcc::step host_step::with_own_files(const std::string& stub) const {
  const nvcc::recipe& recipe = space_.recipe();
  nvcc::step step = recipe.host_compile;
  const std::string fatbin = recipe.pack.value("--embedded-fatbin");
  util::make_folders(folder_);
  write_included_file(folder_ + util::file_name(fatbin), util::read_file(fatbin));
  write_included_file(folder_ + recipe.host_front_end.value("--stub_file_name"),
                      util::replaced(stub, space_.folder(), ""));
  step.set_input(folder_ + util::file_name(step.input));
  std::filesystem::rename(recipe.host_compile.input, step.input);
  if (has_debug_information_) {
    step.words.push_back("-fdebug-prefix-map=" + util::folder_of(step.input) + "=.");
  }
  return step;
}

void host_step::compile_without_images(const std::string& stub) {
  nvcc::step empty_pack = space_.recipe().pack;
  empty_pack.words = nvcc::without_options(empty_pack.words, [&](std::size_t at) {
    return starts_with(empty_pack.words[at], "--image") ||
           starts_with(empty_pack.words[at], "--create");
  });
  if (!space_.attempt(empty_pack, space_.process_for(empty_pack)).succeeded()) {
    throw nvcc::not_for_us(nvcc::plain_reason::fatbinary_failed);
  }
  nvcc::step step = with_own_files(stub);
  step.set_output(folder_ + "host.o");
  // With debug information sccache's key would hold the temporary folder.
  const os::process process =
      has_debug_information_ ? space_.process_for(step) : space_.through_sccache(step);
  if (!stored_.is_on()) {
    space_.run(step, process);
    return;
  }

  // The preprocessor takes out the kernels' bodies, and brings in the stub and its headers.
  nvcc::step preprocess = step;
  preprocess.kind = nvcc::tool::preprocessor;
  std::replace(preprocess.words.begin(), preprocess.words.end(), std::string("-c"),
               std::string("-E"));
  preprocess.set_output(folder_ + "host.ii");
  const bool has_text = space_.attempt(preprocess, space_.process_for(preprocess)).succeeded();
  const std::string text = has_text ? util::read_file(preprocess.output) : "";
  reads_other_files_ =
      !has_text || util::contains(text, ".incbin") || util::contains(text, ".include ");
  if (reads_other_files_) {
    space_.run(step, process);
    return;
  }
  const program::text_digests digests = program::digests_of(text, folder_);
  const std::string with_lines = digests.code + digests.line_numbers + digests.files;
  stored_.make(step, process, {digests.code, with_lines, with_lines + space_.directory()},
               [&](const step_result& result) {
                 const bool needs_lines = digests.reads_places || !result.said.empty();
                 return has_debug_information_ ? 2 : (needs_lines ? 1 : 0);
               });
}

std::string host_step::object_with_images() const {
  return with_fatbin(util::read_file(folder_ + "host.o"),
                     os::mapped_file(space_.recipe().pack.output).bytes(),
                     space_.recipe().is_relocatable ? "__nv_relfatbin" : ".nv_fatbin");
}

// The text comes on standard input, since LTO and the sanitizers write a source's path into the
// object whatever the flags.
void host_step::compile_with_images(const std::string& stub) {
  nvcc::step step = with_own_files(stub);
  const std::string text = step.input;
  step.set_input("-");
  util::append(step.words, {"-iquote", util::folder_of(text)});
  os::process process = space_.process_for(step);
  process.input = text;
  try {
    space_.run(step, process);
  } catch (const os::interrupted&) {
    if (std::error_code absent; std::filesystem::is_regular_file(space_.object(), absent)) {
      std::filesystem::remove(space_.object(), absent);
    }
    throw;
  }
}

}  // namespace smfit::compile
