#include "cli/compile/log.hpp"

#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <map>

#include "util/error.hpp"
#include "util/files.hpp"
#include "util/json.hpp"
#include "util/text.hpp"

namespace smfit::compile {
namespace {

using util::json;

struct totals {
  std::map<std::string, double> sums;
  std::map<std::string, std::size_t> reasons;

  void add(const json& line) {
    if (!line["plain"].is_null()) {
      ++reasons["went to plain nvcc, as " + line["plain"].string()];
      return;
    }
    for (const char* name : {"passes", "shared", "images", "dropped", "seconds", "saved"}) {
      sums[name] += std::stod(line[name].number());
    }
    if (!line["kept"].is_null()) {
      ++reasons["kept all images, as " + line["kept"].string()];
    }
    if (!line["doubt"].is_null()) {
      ++reasons["had passes that cannot be compared, for " + line["doubt"].string()];
    }
    if (!line["measured"].is_null() && !line["measured"].boolean()) {
      ++reasons["had no matching entry in the measured file"];
    }
  }

  std::string whole(const char* name) { return std::to_string(std::lround(sums[name])); }
};

}  // namespace

std::string describe(const outcome& done) {
  if (!done.plain_because.empty()) {
    return "plain nvcc runs, as " + done.plain_because + '.';
  }
  std::string text = std::to_string(done.shared.size()) + " of " + std::to_string(done.passes) +
                     " passes are shared";
  for (const auto& pair : done.shared) {
    text += (&pair == done.shared.data() ? ": " : ", ") + to_string(pair.first) + " from " +
            to_string(pair.second);
  }
  text += done.is_from_file == true ? ", by the measured file." : ".";
  if (!done.doubt.empty()) {
    text += " A pass that has " + done.doubt + " cannot be compared.";
  }
  if (done.built != done.asked_for) {
    text += " The images are " + to_string(done.built) + '.';
  }
  return text +
         (done.kept_because.empty() ? "" : " All images stay, as " + done.kept_because + '.');
}

void append_to_log(const std::string& path, const outcome& done) {
  const std::string line = json::object({{"version", 1},
                                         {"object", done.object},
                                         {"plain", json::text_or_null(done.plain_because)},
                                         {"passes", done.passes},
                                         {"shared", done.shared.size()},
                                         {"images", done.asked_for.size()},
                                         {"dropped", done.asked_for.size() - done.built.size()},
                                         {"kept", json::text_or_null(done.kept_because)},
                                         {"doubt", json::text_or_null(done.doubt)},
                                         {"measured", done.is_from_file},
                                         {"seconds", json::decimal(done.seconds, 2)},
                                         {"saved", json::decimal(done.seconds_saved, 2)}})
                               .document();
  if (!(std::ofstream(path, std::ios::app | std::ios::binary) << line << std::flush)) {
    throw util::error("cannot write " + path + ": " + std::strerror(errno));
  }
}

std::string summary_of_log(const std::string& path) {
  std::map<std::string, json> latest;
  totals all;
  const std::string text = util::read_file(path);
  try {
    for (const std::string& line : util::split_at(text, "\r\n")) {
      const json read = json::parse(line);
      latest[read["object"].string()] = read;
    }
    for (const auto& entry : latest) {
      all.add(entry.second);
    }
  } catch (const std::exception& problem) {
    throw util::error(path + " is not a log of `smfit compile`: " + problem.what());
  }
  std::string summary = util::counted(latest.size(), "object") + ": " + all.whole("shared") +
                        " of " + all.whole("passes") + " passes were shared, and " +
                        all.whole("dropped") + " of " + all.whole("images") +
                        " images left out.\nThat took " + all.whole("seconds") +
                        " CPU seconds, and saved about " + all.whole("saved") + ".\n";
  for (const auto& [reason, count] : all.reasons) {
    summary += util::printable(util::counted(count, "object") + ' ' + reason) + ".\n";
  }
  return summary;
}

}  // namespace smfit::compile
