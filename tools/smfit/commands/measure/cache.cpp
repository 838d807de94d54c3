#include "commands/measure/cache.hpp"

#include <cstdlib>

#include "commands/measure/text_files.hpp"
#include "common/command.hpp"
#include "common/digest.hpp"
#include "common/json_list.hpp"
#include "common/sorted.hpp"
#include "common/text.hpp"

namespace smfit::measure {

cache::cache(std::string folder) : folder_(std::move(folder)) { make_folders(folder_); }

std::string cache::usual_folder() {
  for (const auto& [name, below] : {std::pair("XDG_CACHE_HOME", ""), {"HOME", "/.cache"}}) {
    if (const char* value = std::getenv(name); value != nullptr && *value == '/') {
      return std::string(value) + below + "/smfit/measure";
    }
  }
  throw cli::usage_error("neither XDG_CACHE_HOME nor HOME is set. Name a folder with --cache.");
}

std::optional<cache::entry> cache::find(const std::string& key) {
  try {
    const cli::json stored = cli::json::parse(read_text(folder_ + '/' + key + ".json"));
    entry found{{}, stored["result"]};
    for (const cli::json& file : stored["files"].array()) {
      found.files.push_back(file.string());
    }
    return digest_of(found.files) == stored["digest"].string() ? std::optional(found)
                                                               : std::nullopt;
  } catch (const cli::error&) {
    return std::nullopt;
  }
}

cache::entry cache::keep(const std::string& key, const std::vector<std::string>& files,
                         const std::string& result) {
  const std::string digest = digest_of(files);
  for (const std::string& path : files) {
    if (was_written_since(path, start_)) {
      throw cli::error(path + " has changed during this run. The same command goes on from here.");
    }
  }
  replace_text(folder_ + '/' + key + ".json", R"({"digest": ")" + digest + R"(", "result": )" +
                                                  result + R"(, "files": )" +
                                                  cli::json_list(files, cli::json_string) + "}\n");
  return {files, cli::json::parse(result)};
}

std::string cache::digest_of(const std::vector<std::string>& files) {
  std::vector<std::string> digests;
  digests.reserve(files.size());
  for (const std::string& path : files) {
    digests.push_back(digest_of_file(path));
  }
  return cli::digest().add(cli::join(cli::sorted(digests), "")).text();
}

std::string cache::digest_of_file(const std::string& path) {
  const std::lock_guard<std::mutex> held(lock_);
  std::string& known = digests_[path];
  if (known.empty()) {
    // A #line directive can name a file that is not there.
    known = file_exists(path) ? cli::digest().add(read_text(path)).text() : "absent";
  }
  return known;
}

}  // namespace smfit::measure
