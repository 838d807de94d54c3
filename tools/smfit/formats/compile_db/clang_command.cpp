#include "formats/compile_db/clang_command.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "nvcc/options.hpp"
#include "nvcc/recorded_command.hpp"
#include "util/error.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::compile_db {

std::optional<compile_entry> read_clang_command(compile_entry entry, const nvcc::word_list& command,
                                                const surroundings& outside) {
  std::set<std::string> names;
  std::map<std::string, bool> has_ptx;
  std::optional<bool> all_have_ptx;
  const auto first_argument = nvcc::first_argument_of(command);
  if (first_argument == command.begin()) {
    return std::nullopt;
  }
  entry.run.command = {nvcc::program_from(entry.directory, first_argument[-1])};
  entry.is_clang = true;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const std::string& word = command[at];
    const std::string flag = word.substr(0, word.find('='));
    const std::string value = word.substr(std::min(word.size(), flag.size() + 1));
    if (nvcc::is_any(flag, {"--cuda-gpu-arch", "--offload-arch"})) {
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
    } else if (word == "-o" && at + 1 < command.size()) {
      entry.output = util::absolute_path(entry.directory, command[++at]);
    } else if (at > 0) {
      entry.run.command.push_back(word);
    }
  }
  for (const std::string& name : names) {
    const parsed_images parsed = starts_with(name, "sm_") ? parse_images(name) : parsed_images();
    if (parsed.images.size() != 1) {
      return std::nullopt;
    }
    entry.images.push_back(parsed.images.front());
    const auto choice = has_ptx.find(name);
    // Whether clang adds PTX unasked depends on its release and on its driver.
    if (choice == has_ptx.end() && !all_have_ptx) {
      all_have_ptx = outside.ask_compiler(entry, name).size() > 1;
    }
    if (choice != has_ptx.end() ? choice->second : all_have_ptx.value_or(false)) {
      entry.images.push_back({image_kind::ptx, parsed.images.front().arch});
    }
  }
  entry.images = util::sorted(entry.images);
  return names.empty() ? std::nullopt : std::optional(entry);
}

os::process clang_dry_run_for(const compile_entry& entry, const std::string& arch) {
  nvcc::word_list command{entry.run.command.front(), "-###", "--cuda-gpu-arch=" + arch};
  for (const std::string& word : entry.run.command) {
    if (nvcc::is_any(word, {"--offload-new-driver", "--no-offload-new-driver"})) {
      command.push_back(word);
    }
  }
  util::append(command, {"-nocudainc", "-nocudalib", "-c", "-x", "cuda", "-"});
  return {command};
}

}  // namespace smfit::compile_db
