#include "compile/measured_file.hpp"

#include <map>
#include <tuple>

#include "os/files.hpp"
#include "util/digest.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/paths.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::compile {
namespace {

using util::json;

// Returns the images in their order, and with repeats.
std::vector<image> image_list(const std::string& text) {
  std::vector<image> images;
  for (const std::string& word : util::split_at(text, " =")) {
    const parsed_images parsed = parse_images(word);
    // A bare number can also stand for its PTX.
    if (parsed.images.empty() || to_string(parsed.images.back()) != word) {
      throw util::error(util::in_quotes(word) + " is not an image");
    }
    images.push_back(parsed.images.back());
  }
  return images;
}

// Reads a text such as "7.5=8.0 9.0".
std::vector<std::vector<architecture>> groups_in(const json& field) {
  std::vector<std::vector<architecture>> groups;
  for (const std::string& word : util::split_at(field.string(), " ")) {
    groups.push_back(util::transformed(image_list(word), &image::arch));
  }
  return groups;
}

// Version 1 names each image's stand-in, whose pass was taken to have its program.
measured_entry read_first_version(const json& stored, const std::string& toolkit) {
  measured_entry result{toolkit,
                        stored["source"].string(),
                        stored["target"].string(),
                        image_list(stored["images"].string()),
                        {},
                        ""};
  const std::vector<image> merged = image_list(stored["merged"].string());
  if (merged.size() != result.images.size()) {
    throw util::error("the lists of " + util::in_quotes(result.source) + " differ in length");
  }
  std::map<architecture, std::vector<architecture>> groups;
  for (std::size_t at = 0; at < merged.size(); ++at) {
    groups[merged[at].source].push_back(result.images[at].source);
  }
  for (const auto& group : groups) {
    result.repeats.programs.push_back(util::sorted(group.second));
  }
  return result;
}

measured_entry read_entry(const json& stored) {
  return {stored["toolkit"].string(), stored["source"].string(),
          stored["target"].string(),  image_list(stored["images"].string()),
          repeats_in(stored),         stored["proof"].string()};
}

std::vector<measured_entry> read_whole(const json& whole) {
  std::vector<measured_entry> entries;
  const std::string version = whole["version"].number();
  if (version == "1") {
    for (const json& toolkit : whole["toolkits"].fields()) {
      for (const json& stored : toolkit.array()) {
        entries.push_back(read_first_version(stored, toolkit.name()));
      }
    }
  } else if (version == "2") {
    entries = util::transformed(whole["entries"].array(), read_entry);
  } else {
    throw util::error("it has version " + version + ", and this smfit reads 1 and 2");
  }
  return entries;
}

// Each entry has a line of its own, so those of both sides can be taken.
std::vector<measured_entry> read_conflicted(std::string_view text) {
  std::vector<measured_entry> entries;
  std::string toolkit;
  for (std::string line : util::split_at(text, "\r\n")) {
    line.erase(0, line.find_first_not_of(" \t")).erase(line.find_last_not_of(", \t") + 1);
    if (starts_with(line, "{\"toolkit\"")) {
      entries.push_back(read_entry(json::parse(line)));
    } else if (starts_with(line, "{\"source\"")) {
      entries.push_back(read_first_version(json::parse(line), toolkit));
    } else if (ends_with(line, "\": [")) {
      toolkit = line.substr(1, line.find('"', 1) - 1);
    }
  }
  return entries;
}

}  // namespace

void add_repeats(json& object, const known_repeats& repeats) {
  const auto programs = util::transformed(
      repeats.programs, [](const auto& group) { return util::spelled(group, "="); });
  const auto twins = util::transformed(repeats.twins, [](const auto& pair) {
    return to_string(pair.first) + '=' + to_string(pair.second);
  });
  object.add("programs", util::join(programs, " ")).add("twins", util::join(twins, " "));
  object.add("quiet", repeats.is_quiet);
}

known_repeats repeats_in(const json& object) {
  known_repeats repeats{groups_in(object["programs"]), {}, object["quiet"].boolean()};
  for (const std::vector<architecture>& pair : groups_in(object["twins"])) {
    if (pair.size() != 2) {
      throw util::error(util::in_quotes(object["twins"].string()) + " is not a list of pairs");
    }
    repeats.twins.emplace_back(pair[0], pair[1]);
  }
  return repeats;
}

std::string proof_of(const std::string& inputs, const known_repeats& repeats) {
  json proved = json::object({{"inputs", inputs}});
  add_repeats(proved, repeats);
  return util::digest_of(proved.document());
}

std::vector<std::string> movable_folders(const std::string& measured_file,
                                         const std::string& source, const std::string& directory) {
  const std::string here = util::real_path(directory);
  const std::string path = util::absolute_path(here, source);
  // The source may be named through a link, where the file's path has none.
  const std::string real = util::real_path(path);
  const std::string project =
      util::common_folder(util::folder_of(util::real_path(measured_file)), real);
  const std::string below = '/' + util::path_below(project, real).value_or("");
  return {here, ends_with(path, below) ? path.substr(0, path.size() - below.size()) : project};
}

measured_file parse_measured_file(std::string_view text) {
  if (text.size() > std::size_t{16} << 20) {
    throw util::error("it is larger than the limit of 16 MiB");
  }
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    return {{}, true};
  }
  if (starts_with(text, "<<<<<<<") || util::contains(text, "\n<<<<<<<")) {
    return {read_conflicted(text), true};
  }
  return {read_whole(json::parse(text)), false};
}

measured_file read_measured_file(const std::string& path) {
  try {
    return parse_measured_file(os::mapped_file(path).bytes());
  } catch (const os::unreadable& problem) {
    throw util::error(path + ": " + problem.what());
  } catch (const util::error& problem) {
    throw util::error(path + " is not a file of `smfit measure --write`: " + problem.what());
  }
}

std::string measured_file_text(std::vector<measured_entry> entries) {
  const auto key = [](const measured_entry& entry) {
    return std::tie(entry.source, entry.target, entry.toolkit, entry.images, entry.proof);
  };
  std::stable_sort(entries.begin(), entries.end(),
                   [&key](const measured_entry& left, const measured_entry& right) {
                     return key(left) < key(right);
                   });
  const auto is_same = [&key](const measured_entry& left, const measured_entry& right) {
    return key(left) == key(right);
  };
  entries.erase(std::unique(entries.begin(), entries.end(), is_same), entries.end());
  const auto spell = [](const measured_entry& entry) {
    json line = json::object({{"toolkit", entry.toolkit},
                              {"source", entry.source},
                              {"target", entry.target},
                              {"images", to_string(entry.images)}});
    add_repeats(line, entry.repeats);
    return line.add("proof", entry.proof);
  };
  return json::object({{"version", 2}, {"entries", json::list(entries, spell)}}).document();
}

}  // namespace smfit::compile
