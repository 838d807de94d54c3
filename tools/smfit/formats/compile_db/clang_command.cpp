#include "formats/compile_db/clang_command.hpp"

#include <map>
#include <set>

#include "nvcc/options.hpp"
#include "util/error.hpp"
#include "util/paths.hpp"
#include "util/sorted.hpp"
#include "util/text.hpp"

namespace smfit::compile_db {

std::optional<compile> read_clang_command(compile entry, const nvcc::word_list& command) {
  std::set<std::string> names;
  std::map<std::string, bool> has_ptx;
  std::optional<bool> all_have_ptx;
  // The old driver adds PTX unasked. Unless the command says, it goes with the old spelling.
  std::optional<bool> is_old_driver;
  bool has_old_spelling = false;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const std::string& word = command[at];
    const std::string flag = word.substr(0, word.find('='));
    const std::string value = word.substr(std::min(word.size(), flag.size() + 1));
    if (nvcc::is_any(flag, {"--cuda-gpu-arch", "--offload-arch"})) {
      has_old_spelling = flag == "--cuda-gpu-arch";
      for (const std::string& name : util::split_at(value, ",")) {
        names.insert(name);
      }
    } else if (nvcc::is_any(flag, {"--no-cuda-gpu-arch", "--no-offload-arch"})) {
      value == "all" ? names.clear() : static_cast<void>(names.erase(value));
    } else if (nvcc::is_any(flag, {"--cuda-include-ptx", "--no-cuda-include-ptx"})) {
      const bool includes = flag == "--cuda-include-ptx";
      if (value == "all") {
        has_ptx.clear();
        all_have_ptx = includes;
      } else {
        has_ptx[value] = includes;
      }
    } else if (nvcc::is_any(word, {"--offload-new-driver", "--no-offload-new-driver"})) {
      is_old_driver = word != "--offload-new-driver";
    } else if (word == "-o" && at + 1 < command.size()) {
      entry.output = util::absolute_path(entry.directory, command[++at]);
    } else if (at > 0) {
      entry.words.push_back(word);
    }
  }
  for (const std::string& name : names) {
    const parsed_images read =
        detail::starts_with(name, "sm_") ? parse_images(name) : parsed_images();
    if (read.images.size() != 1) {
      return std::nullopt;
    }
    entry.images.push_back(read.images.front());
    const auto own = has_ptx.find(name);
    if (own != has_ptx.end() ? own->second
                             : all_have_ptx.value_or(is_old_driver.value_or(has_old_spelling))) {
      entry.images.push_back({image_kind::ptx, read.images.front().arch});
    }
  }
  entry.images = util::sorted(entry.images);
  entry.compiler = command.empty() ? "" : command.front();
  entry.is_clang = true;
  return names.empty() ? std::nullopt : std::optional(entry);
}

}  // namespace smfit::compile_db
