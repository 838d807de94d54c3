#include "compile/log.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>

#include "compile/wording.hpp"
#include "util/ranges.hpp"
#include "util/text.hpp"

namespace smfit::compile {
namespace {

using util::json;

template <class Step>
json named_step(const Step& step) {
  return json::object({{"step", word_for(step.kind)}, {"arch", json::spelled(step.arch)}});
}

}  // namespace

void append_to_log(const std::string& path, const compile_outcome& outcome) {
  double seconds = 0;
  const json steps = json::list(outcome.runs, [&seconds](const tool_run& run) {
    seconds += run.cpu_seconds;
    return named_step(run)
        .add("seconds", json::decimal(run.cpu_seconds, 2))
        .add("peak_bytes", run.peak_bytes);
  });
  const json lookups = json::list(outcome.lookups, [](const store_lookup& asked) {
    return named_step(asked).add("result", word_for(asked.result));
  });
  const json fields = json::object({{"version", 1},
                                    {"object", outcome.object},
                                    {"plain", json::text_or_null(outcome.plain_because)},
                                    {"passes", outcome.passes},
                                    {"shared", outcome.shared.size()},
                                    {"images", outcome.asked_for.size()},
                                    {"dropped", outcome.asked_for.size() - outcome.built.size()},
                                    {"kept", json::text_or_null(clause_for(outcome.kept))},
                                    {"doubt", json::text_or_null(outcome.doubt)},
                                    {"measured", outcome.is_from_file},
                                    {"seconds", json::decimal(seconds, 2)},
                                    {"saved", json::decimal(outcome.seconds_saved, 2)},
                                    {"store", json::text_or_null(outcome.store_trouble)},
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
  return util::values_of(latest);
}

}  // namespace smfit::compile
