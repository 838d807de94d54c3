// Results of nvcc, kept from one run to the next. Several threads and programs may share it.
#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/json.hpp"

namespace smfit::measure {

class cache {
 public:
  // Makes the folder. Throws cli::error.
  explicit cache(std::string folder);

  // smfit/measure in the user's cache folder.
  static std::string usual_folder();

  struct entry {
    // Those that the result came from.
    std::vector<std::string> files;
    cli::json result;
  };

  // Nothing if there is none, if it is damaged, or if one of its files has changed.
  std::optional<entry> find(const std::string& key);
  // `result` is JSON. Throws cli::error if a file was written during this run, since the result
  // and the digest could then be of different texts.
  entry keep(const std::string& key, const std::vector<std::string>& files,
             const std::string& result);

  // Of what the files hold, whatever their names and order.
  std::string digest_of(const std::vector<std::string>& files);

 private:
  std::string digest_of_file(const std::string& path);

  std::string folder_;
  std::chrono::system_clock::time_point start_ = std::chrono::system_clock::now();
  std::mutex lock_;
  std::map<std::string, std::string> digests_;
};

}  // namespace smfit::measure
