#include "store/store.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "os/files.hpp"
#include "os/system.hpp"
#include "util/digest.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/options.hpp"
#include "util/text.hpp"

namespace smfit::store {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t usual_limit = std::uint64_t{10} << 30;
constexpr std::size_t checksum_size = 64;

std::uint64_t size_on_disk(std::uint64_t bytes) { return (bytes + 4095) / 4096 * 4096; }

// The checksum covers the key too, so that a file under another's name is a miss.
std::string checksum_of(const std::string& key, std::string_view body) {
  return util::digest().add(key).add(body).text();
}

// A file holds a checksum, and then each field after its size.
std::string encoded(const std::string& key, const std::vector<std::string_view>& fields) {
  std::string bytes(checksum_size, ' ');
  for (const std::string_view field : fields) {
    const std::uint64_t size = field.size();
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(field);
  }
  return bytes.replace(0, checksum_size,
                       checksum_of(key, std::string_view(bytes).substr(checksum_size)));
}

std::optional<entry> decoded(const std::string& key, std::string_view bytes) {
  if (bytes.size() < checksum_size ||
      bytes.substr(0, checksum_size) != checksum_of(key, bytes.substr(checksum_size))) {
    return std::nullopt;
  }
  entry fields;
  std::uint64_t size = 0;
  for (std::size_t at = checksum_size; at + sizeof size <= bytes.size(); at += sizeof size + size) {
    std::memcpy(&size, &bytes[at], sizeof size);
    fields.emplace_back(bytes.substr(at + sizeof size, size));
  }
  return fields;
}

std::string folder_of_user() {
  const std::string home = os::variable("HOME");
  std::string chosen = os::variable("SMFIT_CACHE_DIR");
  if (starts_with(chosen, "~/") && !home.empty()) {
    return home + chosen.substr(1);
  }
  if (!chosen.empty() && chosen.front() != '/') {
    throw util::error("SMFIT_CACHE_DIR is " + util::in_quotes(chosen) +
                      ". It must be an absolute path, since a build compiles in many folders.");
  }
  if (!chosen.empty()) {
    return chosen;
  }
  if (const std::string caches = os::variable("XDG_CACHE_HOME"); starts_with(caches, "/")) {
    return caches + "/smfit";
  }
  return home.empty() ? "" : home + "/.cache/smfit";
}

}  // namespace

settings settings_of_user() {
  const std::string limit = os::variable("SMFIT_CACHE_SIZE");
  return {folder_of_user(),
          limit.empty() ? usual_limit : util::bytes_in(limit, "SMFIT_CACHE_SIZE")};
}

// The entries have a folder of their own, so that eviction never meets a file of the user's.
result_store::result_store(const settings& chosen) : most_bytes_(chosen.most_bytes) {
  if (chosen.most_bytes == 0) {
    return;
  }
  try {
    if (chosen.folder.empty()) {
      throw util::error("none of SMFIT_CACHE_DIR, XDG_CACHE_HOME and HOME is set");
    }
    util::make_folders(chosen.folder);
    os::make_private_folder(chosen.folder + "/smfit-store");
    folder_ = chosen.folder + "/smfit-store";
  } catch (const util::error& problem) {
    trouble_ = problem.what();
  }
}

std::string result_store::path_of(const std::string& key) const {
  return folder_ + '/' + key.substr(0, 2) + '/' + key.substr(2);
}

std::optional<entry> result_store::get(const std::string& key) {
  if (!is_on()) {
    return std::nullopt;
  }
  try {
    const os::mapped_file file(path_of(key));
    std::error_code read_only;
    fs::last_write_time(path_of(key), fs::file_time_type::clock::now(), read_only);
    return decoded(key, file.bytes());
  } catch (const os::unreadable&) {
    return std::nullopt;
  }
}

void result_store::put(const std::string& key, const std::vector<std::string_view>& fields) {
  if (!is_on()) {
    return;
  }
  try {
    const std::string bytes = encoded(key, fields);
    if (size_on_disk(bytes.size()) > most_bytes_ / 2) {
      throw util::error("a result is larger than half of SMFIT_CACHE_SIZE");
    }
    make_room(size_on_disk(bytes.size()));
    util::make_folders(fs::path(path_of(key)).parent_path());
    util::write_file(path_of(key), bytes);
  } catch (const std::runtime_error& problem) {
    const std::lock_guard<std::mutex> held(lock_);
    trouble_ = problem.what();
  }
}

std::string result_store::trouble() const {
  const std::lock_guard<std::mutex> held(lock_);
  return trouble_;
}

// One file keeps the total, so that a put need not list the store. An entry is counted before it is
// written, so a kill leaves the total too high, and the next eviction corrects it.
void result_store::make_room(std::uint64_t bytes) const {
  const std::string ledger = folder_ + "/bytes";
  const os::file_lock only_one(ledger);
  std::uint64_t total = 0;
  if (!(std::ifstream(ledger) >> total) || total > most_bytes_ - bytes) {
    total = evict_down_to((most_bytes_ - bytes) / 5 * 4);
  }
  std::fstream(ledger) << total + bytes << '\n';
}

// Returns the bytes that are left. What a killed program has half written goes in its turn.
std::uint64_t result_store::evict_down_to(std::uint64_t most_bytes) const {
  struct stored_file {
    fs::file_time_type last_use;
    std::uint64_t bytes;
    fs::path path;
  };
  std::vector<stored_file> files;
  std::uint64_t total = 0;
  for (fs::recursive_directory_iterator at(folder_), end; at != end; ++at) {
    std::error_code is_gone;
    const std::uint64_t bytes = size_on_disk(at->file_size(is_gone));
    if (at.depth() == 1 && !is_gone) {
      files.push_back({at->last_write_time(is_gone), bytes, at->path()});
      total += bytes;
    }
  }
  std::sort(files.begin(), files.end(),
            [](const stored_file& a, const stored_file& b) { return a.last_use < b.last_use; });
  for (auto file = files.begin(); total > most_bytes; ++file) {
    fs::remove(file->path);
    total -= file->bytes;
  }
  return total;
}

}  // namespace smfit::store
