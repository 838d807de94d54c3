#include "nvcc/recipe.hpp"

#include <algorithm>

#include "nvcc/invocation.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::nvcc {
namespace {

[[noreturn]] void fail_as_unknown(std::string_view line) {
  throw not_for_us(plain_reason::unknown_step, std::string(line));
}

// Reads a word such as "compute_120a" or "sm_86".
architecture architecture_in(const std::string& word) {
  const auto arch = detail::read_architecture(word.substr(word.find('_') + 1));
  if (!arch) {
    throw not_for_us(plain_reason::unknown_architecture, word);
  }
  return *arch;
}

class recipe_reader {
 public:
  explicit recipe_reader(const std::string& folder) : folder_(folder + '/') {}

  void take(std::string_view line) {
    if (starts_with(line, "nvcc warning") || starts_with(line, "nvcc info")) {
      recipe_.notices.append(line) += '\n';
      return;
    }
    if (!starts_with(line, "#$ ")) {
      fail_as_unknown(line);
    }
    line.remove_prefix(3);
    // With --threads, each step's messages go to files.
    if (ends_with(line, "_stderr")) {
      line = line.substr(0, line.rfind(" > "));
    }
    constexpr std::string_view filter = "-- Filter Dependencies -- > ";
    const std::size_t name_end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (name_end != std::string_view::npos && line[name_end] == '=') {
      recipe_.variables.emplace_back(line);
    } else if (starts_with(line, filter)) {
      recipe_.dependency_file = line.substr(filter.size());
    } else if (!starts_with(line, "rm " + folder_)) {
      take_step(words_of(line));
    }
  }

  recipe finish() {
    if (recipe_.images.empty() || recipe_.host_compile.words.empty() ||
        recipe_.host_front_end.words.empty() ||
        recipe_.preprocessing.size() != recipe_.passes.size() + 1) {
      throw not_for_us(plain_reason::not_one_source);
    }
    std::sort(recipe_.images.begin(), recipe_.images.end(),
              [](const packed_image& a, const packed_image& b) { return a.code < b.code; });
    return std::move(recipe_);
  }

 private:
  // nvcc gives each line to a shell, and leaves that only the folder of cicc to expand.
  word_list words_of(std::string_view line) const {
    constexpr std::string_view cicc = "\"$CICC_PATH/cicc\"";
    const bool names_folder = starts_with(line, cicc);
    line.remove_prefix(names_folder ? cicc.size() : 0);
    if (util::needs_a_shell(line)) {
      throw not_for_us(plain_reason::shell_character);
    }
    word_list words = util::split_words(line, util::quoting::shell);
    if (names_folder) {
      words.insert(words.begin(), recipe_.variable("CICC_PATH") + "/cicc");
    }
    return words;
  }

  void take_step(const word_list& words) {
    step next{tool::nvcc, words};
    next.output = next.value("-o");
    next.place = ++count_;
    const std::string name = words.empty() ? "" : util::file_name(words.front());
    const bool is_packed = !recipe_.pack.words.empty();
    if (name == "cicc" && !is_packed) {
      take_pass(typed(next, tool::cicc, ".ii"));
    } else if (name == "ptxas" && !is_packed) {
      next.arch = architecture_in(next.value("-arch"));
      recipe_.assemblies.push_back({typed(next, tool::ptxas, ".ptx")});
    } else if (name == "cudafe++" && recipe_.host_front_end.words.empty()) {
      next.output = next.value("--gen_c_file_name");
      recipe_.host_front_end = typed(next, tool::cudafe, ".ii");
      recipe_.source = next.value("--orig_src_file_name");
      preprocessing_for(recipe_.host_front_end);
    } else if (name == "fatbinary" && !is_packed) {
      next.kind = tool::fatbinary;
      next.output = next.value("--create");
      take_images(next);
    } else if (has_flag(words, {"-E"}) && starts_with(next.output, folder_)) {
      next.kind = tool::preprocessor;
      recipe_.preprocessing.push_back(next);
      take_release(next);
    } else if (has_flag(words, {"-c"}) && is_packed && recipe_.host_compile.words.empty()) {
      recipe_.host_compile = typed(next, tool::host_compiler, ".cudafe1.cpp");
    } else {
      fail_as_unknown(util::join(words, " "));
    }
  }

  // The input is the file of the folder that has this ending.
  step typed(step next, tool kind, std::string_view ending) const {
    for (const std::string& word : next.words) {
      if (starts_with(word, folder_) && ends_with(word, ending)) {
        next.kind = kind;
        next.input = word;
        return next;
      }
    }
    fail_as_unknown(util::join(next.words, " "));
  }

  void take_release(const step& preprocess) {
    const auto number = [&preprocess](const std::string& part) {
      return preprocess.value("-D__CUDACC_VER_" + part + "__");
    };
    recipe_.build = number("MAJOR") + '.' + number("MINOR") + '.' + number("BUILD");
    recipe_.release = util::version::at_start_of(recipe_.build);
  }

  step& preprocessing_for(const step& front_end) {
    for (step& preprocess : recipe_.preprocessing) {
      if (preprocess.output == front_end.input) {
        return preprocess;
      }
    }
    fail_as_unknown(util::join(front_end.words, " "));
  }

  void take_pass(step compile) {
    const word_list& words = compile.words;
    if (has_flag(words, {"-lto", "-gen-lto", "-gen-lto-and-llc", "-olto"})) {
      throw not_for_us(plain_reason::lto);
    }
    if (has_flag(words, {"--device-syntax-only", "--gen_module_id_file"})) {
      fail_as_unknown(util::join(words, " "));
    }
    const architecture arch = architecture_in(compile.value("-arch"));
    step& preprocess = preprocessing_for(compile);
    compile.arch = preprocess.arch = arch;
    recipe_.is_relocatable = has_flag(words, {"--device-c"});
    recipe_.has_device_debug = has_flag(words, {"-g", "-debug-compile"});
    recipe_.records_lines = recipe_.has_device_debug || has_flag(words, {"-generate-line-info"});
    std::vector<pass>& passes = recipe_.passes;
    const auto is_later = [arch](const pass& known) { return arch < known.arch; };
    passes.insert(std::find_if(passes.begin(), passes.end(), is_later),
                  {arch, preprocess, compile});
  }

  std::size_t pass_that_makes(const std::string& ptx) const {
    for (std::size_t at = 0; at < recipe_.passes.size(); ++at) {
      if (recipe_.passes[at].compile.output == ptx) {
        return at;
      }
    }
    fail_as_unknown(ptx);
  }

  packed_image image_of(const std::string& option) const {
    const std::vector<image> named = images_in_dry_run(option);
    const std::size_t file = option.find(",file=");
    if (named.empty() || file == std::string::npos) {
      fail_as_unknown(option);
    }
    packed_image packed{named.front(), 0, std::nullopt, option.substr(file + 6), option};
    std::string ptx = packed.file;
    for (std::size_t at = 0; at < recipe_.assemblies.size(); ++at) {
      if (recipe_.assemblies[at].output == packed.file) {
        packed.assembly = at;
        ptx = recipe_.assemblies[at].input;
      }
    }
    packed.pass = pass_that_makes(ptx);
    packed.code.source = recipe_.passes[packed.pass].arch;
    return packed;
  }

  void take_images(const step& pack) {
    recipe_.pack = pack;
    for (assembly& assemble : recipe_.assemblies) {
      assemble.pass = pass_that_makes(assemble.input);
    }
    for (const std::string& word : pack.words) {
      if (starts_with(word, "--image")) {
        recipe_.images.push_back(image_of(word));
      }
    }
  }

  std::string folder_;
  recipe recipe_;
  std::size_t count_ = 0;
};

}  // namespace

std::string step::value(std::string_view name) const {
  return last_value(words, {name}).value_or("");
}

void step::set_value(std::string_view name, const std::string& value) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (const std::size_t first = at; take_value(words, at, {name})) {
      words[at] = at == first ? std::string(name) + '=' + value : value;
    }
  }
}

void step::set_input(const std::string& path) {
  std::replace(words.begin(), words.end(), input, path);
  input = path;
}

void step::set_output(const std::string& path) {
  set_value(kind == tool::cudafe ? "--gen_c_file_name" : "-o", path);
  output = path;
}

std::vector<image> recipe::codes() const { return util::transformed(images, &packed_image::code); }

std::string recipe::variable(const std::string& name) const {
  return invocation{{}, "", variables}.variable(name);
}

recipe read_recipe(std::string_view dry_run, const std::string& folder) {
  recipe_reader reader(folder);
  for (const std::string& line : util::split_at(dry_run, "\n")) {
    reader.take(line);
  }
  return reader.finish();
}

}  // namespace smfit::nvcc
