#include "compile/log.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>

#include "util/text.hpp"

namespace smfit::compile {
namespace {

using util::json;

template <class Step>
json named_step(const Step& step) {
  return json::object({{"step", word_for(step.kind)},
                       {"arch", json::text_or_null(step.arch ? to_string(*step.arch) : "")}});
}

}  // namespace

const char* word_for(nvcc::tool kind) {
  constexpr const char* words[] = {"preprocessor", "cudafe++",      "cicc", "ptxas",
                                   "fatbinary",    "host compiler", "nvcc"};
  return words[static_cast<std::size_t>(kind)];
}

const char* word_for(answer result) {
  constexpr const char* words[] = {"hit",         "first compile", "other compiler",
                                   "other flags", "other code",    "moved or evicted",
                                   "in doubt"};
  return words[static_cast<std::size_t>(result)];
}

void append_to_log(const std::string& path, const outcome& done) {
  double seconds = 0;
  const json steps = json::list(done.runs, [&seconds](const tool_run& run) {
    seconds += run.cpu_seconds;
    return named_step(run)
        .add("seconds", json::decimal(run.cpu_seconds, 2))
        .add("peak_bytes", run.peak_bytes);
  });
  const json lookups = json::list(done.lookups, [](const store_lookup& asked) {
    return named_step(asked).add("result", word_for(asked.result));
  });
  const json fields = json::object({{"version", 1},
                                    {"object", done.object},
                                    {"plain", json::text_or_null(done.plain_because)},
                                    {"passes", done.passes},
                                    {"shared", done.shared.size()},
                                    {"images", done.asked_for.size()},
                                    {"dropped", done.asked_for.size() - done.built.size()},
                                    {"kept", json::text_or_null(clause_for(done.kept))},
                                    {"doubt", json::text_or_null(done.doubt)},
                                    {"measured", done.is_from_file},
                                    {"seconds", json::decimal(seconds, 2)},
                                    {"saved", json::decimal(done.seconds_saved, 2)},
                                    {"store", json::text_or_null(done.store_trouble)},
                                    {"steps", steps},
                                    {"lookups", lookups}});
  std::string line;
  for (const std::string& part : util::split_at(fields.document(), "\n")) {
    line.append(part, part.find_first_not_of(' '));
  }
  line += '\n';
  if (!(std::ofstream(path, std::ios::app | std::ios::binary) << line << std::flush)) {
    throw util::error("cannot write " + path + ": " + std::strerror(errno));
  }
}

std::vector<json> latest_lines_of(const std::string& log_text) {
  std::map<std::string, json> latest;
  for (const std::string& text : util::split_at(log_text, "\r\n")) {
    json line = json::parse(text);
    for (const char* list : {"steps", "lookups"}) {
      if (line.find(list) == nullptr) {
        line.add(list, std::vector<json>());
      }
    }
    latest[line["object"].string()] = line;
  }
  std::vector<json> lines;
  lines.reserve(latest.size());
  for (auto& entry : latest) {
    lines.push_back(std::move(entry.second));
  }
  return lines;
}

}  // namespace smfit::compile
