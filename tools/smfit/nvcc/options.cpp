#include "nvcc/options.hpp"

#include <algorithm>

#include "os/files.hpp"
#include "util/error.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::nvcc {
namespace {

constexpr int deepest_options_file = 8;
constexpr std::size_t most_option_bytes = std::size_t{16} << 20;

class options_reader {
 public:
  options_reader(const std::string& directory, const file_reader& read_file)
      : directory_(directory), read_file_(read_file) {}

  void add(const word_list& words, int depth = 0) {
    for (std::size_t at = 0; at < words.size(); ++at) {
      if (passes_next_word_on(words[at]) && at + 1 < words.size()) {
        util::append(words_, {words[at], words[at + 1]});
        ++at;
      } else if (const auto names = take_value(words, at, {"-optf", "--options-file"})) {
        for (const std::string& name : util::split_at(*names, ",")) {
          add_file(name, depth);
        }
      } else if (starts_with(words[at], "@")) {
        add_file(words[at].substr(1), depth);
      } else {
        words_.push_back(words[at]);
      }
    }
  }

  const word_list& words() const { return words_; }

 private:
  void add_file(const std::string& name, int depth) {
    const std::string path = util::absolute_path(directory_, name);
    if (depth == deepest_options_file) {
      throw util::error(path + ": options files are nested deeper than the limit of 8");
    }
    const word_list words = util::naming_errors(path, [&] {
      const std::string text = read_file_(path);
      // An empty file has a price too, so that their number is bounded.
      bytes_ += text.size() + 4096;
      if (bytes_ > most_option_bytes) {
        throw util::error("one command's options files pass the limit of 16 MiB");
      }
      return util::split_words(text, util::quoting::options_file);
    });
    add(words, depth + 1);
  }

  const std::string& directory_;
  const file_reader& read_file_;
  word_list words_;
  std::size_t bytes_ = 0;
};

}  // namespace

bool is_any(std::string_view word, flag_names names) {
  return std::find(names.begin(), names.end(), word) != names.end();
}

bool is_flag(const std::string& word) { return starts_with(word, "-"); }

bool is_assignment(const std::string& word) {
  const std::size_t equals = word.find('=');
  return !is_flag(word) && equals != std::string::npos && word.find('/') > equals;
}

std::optional<std::string> take_value(const word_list& words, std::size_t& at, flag_names names) {
  const std::string_view word = words[at];
  const std::size_t equals = word.find('=');
  if (!is_any(word.substr(0, equals), names)) {
    return std::nullopt;
  }
  if (equals != std::string_view::npos) {
    return std::string(word.substr(equals + 1));
  }
  if (at + 1 == words.size()) {
    throw util::error(words[at] + " has no value");
  }
  return words[++at];
}

bool passes_next_word_on(const std::string& word) {
  return is_any(word, {"-Xcompiler", "--compiler-options", "-Xptxas", "--ptxas-options", "-Xlinker",
                       "--linker-options", "-Xnvlink", "--nvlink-options", "-Xarchive",
                       "--archive-options", "-Xcicc", "-Xcudafe", "-Xfatbin"});
}

bool names_nvcc(const std::string& word) {
  const std::string name = util::file_name(word);
  return !is_flag(word) && !is_assignment(word) &&
         (is_any(name, {"nvcc", "nvcc.exe"}) ||
          (starts_with(name, "nvcc-") &&
           name.find_first_not_of("0123456789.", 5) == std::string::npos));
}

word_list with_options_files(const word_list& words, const std::string& directory,
                             const file_reader& read_file) {
  options_reader reader(directory, read_file);
  reader.add(words);
  return reader.words();
}

void for_each_option(const word_list& words, const std::function<void(std::size_t& at)>& visit) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (passes_next_word_on(words[at])) {
      ++at;
    } else {
      visit(at);
    }
  }
}

word_list without_options(const word_list& words,
                          const std::function<bool(std::size_t& at)>& is_left_out) {
  word_list kept;
  const std::string* next = words.data();
  for_each_option(words, [&](std::size_t& at) {
    if (const std::string* first = &words[at]; is_left_out(at)) {
      kept.insert(kept.end(), next, first);
      next = &words[at] + 1;
    }
  });
  kept.insert(kept.end(), next, words.data() + words.size());
  return kept;
}

bool has_flag(const word_list& words, flag_names names) {
  bool is_there = false;
  for_each_option(words, [&](std::size_t at) {
    is_there |= is_any(std::string_view(words[at]).substr(0, words[at].find('=')), names);
  });
  return is_there;
}

std::optional<std::string> last_value(const word_list& words, flag_names names) {
  std::optional<std::string> last;
  for_each_option(words, [&](std::size_t& at) {
    if (auto value = take_value(words, at, names)) {
      last = std::move(value);
    }
  });
  return last;
}

std::string text_of_file(const std::string& path) {
  const os::mapped_file file(path);
  if (file.bytes().size() > std::size_t{512} << 20) {
    throw util::error("larger than the limit of 512 MiB");
  }
  return std::string(file.bytes());
}

}  // namespace smfit::nvcc
