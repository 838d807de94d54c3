#include "commands/measure/measured_file.hpp"

#include <algorithm>
#include <tuple>

#include "commands/measure/text_files.hpp"
#include "common/command.hpp"
#include "common/json.hpp"
#include "common/json_list.hpp"
#include "common/sorted.hpp"
#include "common/text.hpp"
#include "compile_db/paths.hpp"
#include "compile_db/words.hpp"

namespace smfit::measure {
namespace {

// In their order, and with repeats.
std::vector<image> image_list(const cli::json& field) {
  std::vector<image> images;
  for (const std::string& word : compile_db::split_at(field.string(), " ")) {
    const parsed_images parsed = parse_images(word);
    // A bare number can also stand for its PTX.
    if (parsed.images.empty() || to_string(parsed.images.back()) != word) {
      throw cli::error(cli::in_quotes(word) + " in \"" + field.name() + "\" is not an image");
    }
    images.push_back(parsed.images.back());
  }
  return images;
}

record read_record(const cli::json& stored) {
  record read{stored["source"].string(),    stored["target"].string(),
              image_list(stored["images"]), image_list(stored["merged"]),
              image_list(stored["pruned"]), stored["cub"].boolean(),
              stored["inputs"].string()};
  if (read.merged.size() != read.images.size() || read.pruned.size() != read.images.size()) {
    throw cli::error("the lists of " + cli::in_quotes(read.source) + " differ in length");
  }
  return read;
}

std::string record_line(const record& each) {
  const auto truth = [](bool value) { return value ? "true" : "false"; };
  return R"({"source": )" + cli::json_string(each.source) + R"(, "target": )" +
         cli::json_string(each.target) + R"(, "images": ")" + to_string(each.images) +
         R"(", "merged": ")" + to_string(each.merged) + R"(", "pruned": ")" +
         to_string(each.pruned) + R"(", "cub": )" + truth(each.has_cub) + R"(, "inputs": ")" +
         each.inputs + "\"}";
}

}  // namespace

std::vector<architecture> record::passes_relied_on() const {
  std::vector<architecture> passes;
  for (std::size_t at = 0; at < images.size(); ++at) {
    if (merged[at] != images[at] || pruned[at] != images[at]) {
      passes.insert(passes.end(), {images[at].source, merged[at].source, pruned[at].source});
    }
  }
  return cli::sorted(passes);
}

measured_file::measured_file(const std::string& path, const compile_db::database& build,
                             bool must_exist)
    : path_(real_path(path)), build_folder_(real_path(build.build_folder)) {
  if (!must_exist && !file_exists(path_)) {
    if (!file_exists(compile_db::folder_of(path_))) {
      throw cli::error("cannot write " + path + ": there is no such folder");
    }
    return;
  }
  const std::string text = read_text(path);
  // An empty file is a place kept for it.
  if (!must_exist && text.empty()) {
    return;
  }
  try {
    const cli::json whole = cli::json::parse(text);
    if (whole["version"].number() != "1") {
      throw cli::error("it has version " + whole["version"].number() + ", and this smfit reads 1");
    }
    for (const cli::json& toolkit : whole["toolkits"].fields()) {
      for (const cli::json& stored : toolkit.array()) {
        toolkits_[toolkit.name()].push_back(read_record(stored));
      }
    }
  } catch (const cli::error& problem) {
    throw cli::error(path + " is not a file of `smfit measure --write`: " + problem.what());
  }
}

std::string measured_file::name_of(const source& file) const {
  const std::string path = real_path(file.path);
  std::string folder = compile_db::folder_of(path_);
  const auto generated = compile_db::path_below(build_folder_, path);
  if (generated && !compile_db::path_below(build_folder_, folder)) {
    return "<build>/" + *generated;
  }
  for (std::string up;; up += "../", folder = compile_db::folder_of(folder)) {
    if (const auto rest = compile_db::path_below(folder, path)) {
      return up + *rest;
    }
  }
}

// The record of its own target, or else the only one that names no target.
const record* measured_file::find(const source& file) const {
  const auto records = toolkits_.find(file.toolkit);
  if (records == toolkits_.end()) {
    return nullptr;
  }
  const std::string name = name_of(file);
  for (const std::string& target : {file.target, std::string()}) {
    const auto fits = [&](const record& each) {
      return each.source == name && each.target == target;
    };
    const auto found = std::find_if(records->second.begin(), records->second.end(), fits);
    if (found != records->second.end()) {
      return std::none_of(found + 1, records->second.end(), fits) ? &*found : nullptr;
    }
  }
  return nullptr;
}

void measured_file::replace(const std::vector<source>& sources, std::vector<record> records) {
  for (const source& file : sources) {
    toolkits_[file.toolkit].clear();
  }
  for (std::size_t at = 0; at < sources.size(); ++at) {
    records[at].source = name_of(sources[at]);
    toolkits_[sources[at].toolkit].push_back(std::move(records[at]));
  }
}

void measured_file::write() const {
  std::vector<std::string> parts;
  for (auto [toolkit, records] : toolkits_) {
    std::sort(records.begin(), records.end(), [](const record& one, const record& other) {
      return std::tie(one.source, one.target, one.images) <
             std::tie(other.source, other.target, other.images);
    });
    std::string list = cli::json_list(records, record_line, "      ");
    parts.push_back("    " + cli::json_string(toolkit) + ": " +
                    list.insert(list.size() - 1, "\n    "));
  }
  replace_text(
      path_, "{\n  \"version\": 1,\n  \"toolkits\": {\n" + cli::join(parts, ",\n") + "\n  }\n}\n");
}

}  // namespace smfit::measure
