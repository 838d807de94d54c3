// Keeps results on disk, by key. Many threads and programs may use one store at once. Whatever goes
// wrong with it, the only effect is a miss.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smfit::store {

struct settings {
  std::string folder;
  // A limit of 0 turns the store off.
  std::uint64_t most_bytes = 0;
};

// Reads SMFIT_CACHE_DIR, SMFIT_CACHE_SIZE, XDG_CACHE_HOME and HOME. Throws util::error for a value
// that makes no sense.
settings settings_of_user();

using entry = std::vector<std::string>;

class result_store {
 public:
  explicit result_store(const settings& chosen);

  bool is_on() const { return !folder_.empty(); }
  // A key is the text of a util::digest.
  std::optional<entry> get(const std::string& key);
  // Replaces the key's entry. Where the store has passed its limit, the entries that have gone
  // unused for longest make room.
  void put(const std::string& key, const std::vector<std::string_view>& fields);
  // Returns what has kept the store from working, as a clause, or else nothing.
  std::string trouble() const;

 private:
  std::string path_of(const std::string& key) const;
  void make_room(std::uint64_t bytes) const;
  std::uint64_t evict_down_to(std::uint64_t most_bytes) const;

  std::string folder_;
  std::uint64_t most_bytes_;
  mutable std::mutex lock_;
  std::string trouble_;
};

}  // namespace smfit::store
