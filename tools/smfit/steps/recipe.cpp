#include "steps/recipe.hpp"

#include <algorithm>

#include "nvcc/options.hpp"
#include "util/paths.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::steps {
namespace {

using detail::starts_with;
using nvcc::is_any;
using nvcc::word_list;

[[noreturn]] void fail_as_unknown(std::string_view line) {
  throw not_for_us("nvcc has a step that smfit does not know: " + util::in_quotes(line));
}

bool has_word(const word_list& words, nvcc::flag_names names) {
  return std::any_of(words.begin(), words.end(),
                     [names](const std::string& word) { return is_any(word, names); });
}

std::string value_of(const word_list& words, std::string_view name) {
  return nvcc::last_value(words, {name}).value_or("");
}

// Of "compute_120a" or "sm_86".
architecture architecture_in(const std::string& word) {
  const auto arch = detail::read_architecture(word.substr(word.find('_') + 1));
  if (!arch) {
    throw not_for_us(util::in_quotes(word) + " is not an architecture that smfit knows");
  }
  return *arch;
}

class recipe_reader {
 public:
  explicit recipe_reader(const std::string& folder) : folder_(folder + '/') {}

  void take(std::string_view line) {
    if (starts_with(line, "nvcc warning") || starts_with(line, "nvcc info")) {
      made_.notices.append(line) += '\n';
      return;
    }
    if (!starts_with(line, "#$ ")) {
      fail_as_unknown(line);
    }
    line.remove_prefix(3);
    // With --threads, each step's messages go to files.
    if (detail::ends_with(line, "_stderr")) {
      line = line.substr(0, line.rfind(" > "));
    }
    constexpr std::string_view filter = "-- Filter Dependencies -- > ";
    const std::size_t name = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (name != std::string_view::npos && line[name] == '=') {
      made_.variables.emplace_back(line);
    } else if (starts_with(line, filter)) {
      made_.dependency_file = line.substr(filter.size());
    } else if (!starts_with(line, "rm " + folder_)) {
      take_step(std::string(line));
    }
  }

  recipe finish() {
    if (made_.images.empty() || made_.host_compile.line.empty() || made_.host_text.empty() ||
        made_.preprocessing.size() != made_.passes.size() + 1) {
      throw not_for_us("it does not compile one CUDA source to an object");
    }
    std::sort(made_.images.begin(), made_.images.end(),
              [](const packed_image& a, const packed_image& b) { return a.code < b.code; });
    return std::move(made_);
  }

 private:
  void take_step(const std::string& line) {
    const word_list words = util::split_words(line, util::quoting::shell);
    const std::string tool = words.empty() ? "" : util::file_name(words.front());
    const step own{line, value_of(words, "-o"), ++count_};
    if (tool == "cicc") {
      take_pass(own, words);
    } else if (tool == "ptxas") {
      made_.assemblies.push_back({own, 0, architecture_in(value_of(words, "-arch"))});
      inputs_.push_back(input_of(words, ".ptx"));
    } else if (tool == "cudafe++" && made_.host_front_end.line.empty()) {
      made_.host_front_end = own;
      made_.source = value_of(words, "--orig_src_file_name");
      made_.host_text = preprocessor_of(words).output;
    } else if (tool == "fatbinary" && made_.pack.line.empty()) {
      take_images(own, words);
    } else if (has_word(words, {"-E"}) && starts_with(own.output, folder_)) {
      made_.preprocessing.push_back(own);
      take_release(words);
    } else if (has_word(words, {"-c"}) && !made_.pack.line.empty() &&
               made_.host_compile.line.empty()) {
      input_of(words, ".cudafe1.cpp");
      made_.host_compile = own;
    } else {
      fail_as_unknown(line);
    }
  }

  void take_release(const word_list& words) {
    const auto number = [&words](const std::string& part) {
      return value_of(words, "-D__CUDACC_VER_" + part + "__");
    };
    made_.build = number("MAJOR") + '.' + number("MINOR") + '.' + number("BUILD");
    made_.release = {std::atoi(number("MAJOR").c_str()), std::atoi(number("MINOR").c_str())};
  }

  std::string input_of(const word_list& words, std::string_view ending) const {
    for (const std::string& word : words) {
      if (starts_with(word, folder_) && detail::ends_with(word, ending)) {
        return word;
      }
    }
    fail_as_unknown(util::join(words, " "));
  }

  const step& preprocessor_of(const word_list& words) const {
    const std::string input = input_of(words, ".ii");
    for (const step& each : made_.preprocessing) {
      if (each.output == input) {
        return each;
      }
    }
    fail_as_unknown(util::join(words, " "));
  }

  void take_pass(const step& own, const word_list& words) {
    if (has_word(words, {"-g", "-debug-compile"})) {
      throw not_for_us("it has debug information for the device");
    }
    if (has_word(words, {"-lto", "-gen-lto", "-gen-lto-and-llc", "-olto"})) {
      throw not_for_us("it is compiled for LTO");
    }
    if (has_word(words, {"--device-syntax-only"}) || !made_.pack.line.empty()) {
      fail_as_unknown(own.line);
    }
    pass made{architecture_in(value_of(words, "-arch")),
              preprocessor_of(words),
              own,
              input_of(words, ".cudafe1.gpu"),
              input_of(words, ".cudafe1.stub.c"),
              input_of(words, ".cudafe1.c"),
              ""};
    for (std::size_t at = 1; at < words.size(); ++at) {
      if (is_any(words[at],
                 {"-arch", "--orig_src_file_name", "--orig_src_path_name", "--frandom-seed"})) {
        ++at;
      } else if (!starts_with(words[at], folder_)) {
        made.flags += words[at] + '\n';
      }
    }
    made_.is_relocatable = has_word(words, {"--device-c"});
    made_.records_lines = has_word(words, {"-generate-line-info"});
    const auto is_later = [&made](const pass& other) { return made.arch < other.arch; };
    made_.passes.insert(std::find_if(made_.passes.begin(), made_.passes.end(), is_later), made);
  }

  std::size_t pass_that_makes(const std::string& ptx) const {
    for (std::size_t at = 0; at < made_.passes.size(); ++at) {
      if (made_.passes[at].compile.output == ptx) {
        return at;
      }
    }
    fail_as_unknown(ptx);
  }

  // --image3=kind=elf,sm=86,file=<path>
  packed_image image_of(const std::string& option) const {
    const std::vector<std::string> parts = util::split_at(option, "=,");
    const std::size_t file = option.find(",file=");
    if (parts.size() < 7 || !is_any(parts[2], {"elf", "ptx"}) || parts[3] != "sm" ||
        file == std::string::npos) {
      fail_as_unknown(option);
    }
    std::string ptx = option.substr(file + 6);
    packed_image made{{image_kind::ptx, architecture_in(parts[4])}, 0, std::nullopt, option};
    for (std::size_t at = 0; at < made_.assemblies.size() && !made.assembly; ++at) {
      if (made_.assemblies[at].output == ptx) {
        made.code.kind = image_kind::cubin;
        made.assembly = at;
        ptx = inputs_[at];
      }
    }
    made.pass = pass_that_makes(ptx);
    made.code.source = made_.passes[made.pass].arch;
    return made;
  }

  void take_images(const step& own, const word_list& words) {
    made_.pack = own;
    for (std::size_t at = 0; at < inputs_.size(); ++at) {
      made_.assemblies[at].pass = pass_that_makes(inputs_[at]);
    }
    for (const std::string& word : words) {
      if (starts_with(word, "--image")) {
        made_.images.push_back(image_of(word));
      }
    }
  }

  std::string folder_;
  recipe made_;
  // Of the assemblies.
  std::vector<std::string> inputs_;
  std::size_t count_ = 0;
};

}  // namespace

std::vector<image> recipe::codes() const {
  std::vector<image> all(images.size());
  std::transform(images.begin(), images.end(), all.begin(),
                 [](const packed_image& each) { return each.code; });
  return all;
}

recipe read_recipe(std::string_view dry_run, const std::string& folder) {
  recipe_reader reader(folder);
  for (const std::string& line : util::split_at(dry_run, "\n")) {
    reader.take(line);
  }
  return reader.finish();
}

std::string nvcc_name(architecture arch) { return replaced(to_string(arch), ".", ""); }

std::string replaced(const std::string& text, std::string_view from, std::string_view to) {
  std::string done;
  std::size_t start = 0;
  for (std::size_t at = 0; !from.empty() && (at = text.find(from, start)) != std::string::npos;) {
    done.append(text, start, at - start).append(to);
    start = at + from.size();
  }
  return done.append(text, start);
}

std::string for_shell(const std::string& word) {
  return '\'' + replaced(word, "'", "'\\''") + '\'';
}

}  // namespace smfit::steps
