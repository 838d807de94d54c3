#include "compile/step_store.hpp"

#include <filesystem>

#include "util/digest.hpp"
#include "util/files.hpp"
#include "util/json.hpp"
#include "util/paths.hpp"
#include "util/text.hpp"
#include "util/words.hpp"

namespace smfit::compile {
namespace {

using nvcc::tool;

// Leaves out the options whose effect is already in the step's input, such as a folder of headers.
nvcc::word_list words_that_count(const nvcc::step& step) {
  const nvcc::word_list words(step.words.begin() + 1, step.words.end());
  return nvcc::without_options(words, [&](std::size_t& at) {
    if (step.kind == tool::cicc) {
      return nvcc::take_value(words, at,
                              {"--orig_src_file_name", "--orig_src_path_name",
                               "--include_file_name", "--frandom-seed"})
          .has_value();
    }
    return step.kind == tool::host_compiler &&
           (nvcc::take_value(words, at, {"-I", "-isystem", "-o"}) || starts_with(words[at], "-I") ||
            words[at] == step.input);
  });
}

std::string name_for_message(const nvcc::step& step) {
  return (step.kind == tool::nvcc ? "the whole compile" : util::file_name(step.words.front())) +
         (step.arch ? " for " + to_string(*step.arch) : "");
}

}  // namespace

std::string flags_of(const nvcc::step& step, const workspace& space) {
  util::digest flags;
  for (const std::string& word : words_that_count(step)) {
    const std::size_t temporary = word.find(space.folder());
    flags.add(word.substr(0, temporary));
    if ((step.kind == tool::cicc || step.kind == tool::ptxas) && temporary == std::string::npos) {
      const std::string path =
          util::absolute_path(space.directory(), word.substr(word.find('=') + 1));
      std::error_code absent;
      flags.add(std::filesystem::is_regular_file(path, absent) ? util::read_file(path) : "");
    }
  }
  return flags.text();
}

// A cubin from sccache may have the times of an earlier day, so it is kept apart.
std::string dates_of(const std::set<std::string>& sources, const workspace& space) {
  util::digest dates;
  dates.add(space.has_sccache() ? "sccache" : "");
  for (const std::string& source : sources) {
    const std::filesystem::path path = std::filesystem::path(space.directory()) / source;
    std::error_code absent;
    dates.add(std::to_string(std::filesystem::file_size(path, absent)));
    dates.add(std::to_string(last_write_time(path, absent).time_since_epoch().count()));
  }
  return dates.text();
}

// The digest of a large program is remembered for as long as its file stays as it is.
std::string step_store::digest_of_program(const std::string& path) {
  const std::string key = util::digest().add("program").add(path).add(os::stamp_of(path)).text();
  if (const auto known = results_.get(key); known && known->size() == 1) {
    return known->front();
  }
  std::string digest = util::digest_of(os::mapped_file(path).bytes());
  results_.put(key, {digest});
  return digest;
}

// The host's compiler is a driver for other programs. With -### it tells its release, and all that
// its flags come to, even -march=native.
std::string step_store::identity_of(const nvcc::step& step) {
  const std::lock_guard<std::mutex> held(identities_lock_);
  std::string& known = identities_[step.kind];
  if (!known.empty()) {
    return known;
  }
  util::digest identity;
  identity.add(edition_of_rules).add(space_.recipe().build);
  identity.add(digest_of_program(space_.program_of(step)));
  if (step.kind == tool::cicc) {
    const std::string library = space_.recipe().variable("NVVMIR_LIBRARY_DIR") + "/libdevice.10.bc";
    identity.add(digest_of_program(util::absolute_path(space_.directory(), library)));
  } else if (step.kind == tool::host_compiler) {
    nvcc::step question{tool::preprocessor, words_that_count(step)};
    question.words.insert(question.words.begin(), {step.words.front(), "-###", "-pipe"});
    question.words.emplace_back("/dev/null");
    const os::process_result reply = space_.attempt(question, space_.process_for(question));
    identity.add(util::replaced(reply.errors, space_.directory(), ""));
  }
  return known = identity.text();
}

answer step_store::cause_of_miss(const nvcc::step& step, const store::entry& now,
                                 bool is_in_doubt) {
  const std::string key =
      util::digest().add("last miss").add(space_.object()).add(name_for_message(step)).text();
  const std::optional<store::entry> last = results_.get(key);
  results_.put(key, {now.begin(), now.end()});
  if (!last || last->size() != now.size()) {
    return answer::first_compile;
  }
  if ((*last)[1] != now[1]) {
    return answer::other_flags;
  }
  if ((*last)[0] != now[0]) {
    return answer::other_compiler;
  }
  if ((*last)[2] != now[2]) {
    return answer::other_code;
  }
  return is_in_doubt ? answer::doubt : answer::moved_or_evicted;
}

lookup step_store::find(const nvcc::step& step, const std::vector<nvcc::step>& parts,
                        const std::vector<std::string>& inputs, bool is_in_doubt) {
  lookup question{step, {}};
  if (!is_on()) {
    return question;
  }
  util::digest tools;
  util::digest flags;
  for (const nvcc::step& part : parts) {
    tools.add(identity_of(part));
    flags.add(flags_of(part, space_));
  }
  std::optional<step_result> stored;
  for (const std::string& input : inputs) {
    question.keys.push_back(util::digest().add(tools.text()).add(flags.text()).add(input).text());
  }
  for (std::size_t rank = is_in_doubt ? inputs.size() - 1 : 0; rank < inputs.size() && !stored;
       ++rank) {
    if (auto fields = results_.get(question.keys[rank]); fields && fields->size() == 5) {
      store::entry& field = *fields;
      stored = {std::move(field[0]), {field[1], field[2]}, std::stod(field[3]), field[4]};
      question.rank = rank;
    }
  }
  const answer result =
      stored ? answer::hit
             : cause_of_miss(step, {tools.text(), flags.text(), inputs.front()}, is_in_doubt);
  const std::lock_guard<std::mutex> held(lock_);
  lookups_.push_back({step.kind, step.arch, result, stored ? stored->cpu_seconds : 0});
  seconds_saved_ += stored && !rechecks_ ? stored->cpu_seconds : 0;
  (rechecks_ ? question.to_recheck : question.hit) = std::move(stored);
  return question;
}

// A refuted result is replaced by nothing, since its key has proved too weak.
void step_store::keep(const lookup& question, std::size_t rank, const step_result& result) {
  if (question.to_recheck && question.to_recheck->bytes != result.bytes) {
    results_.put(question.keys[question.rank], {});
    const std::lock_guard<std::mutex> held(lock_);
    refuted_.push_back(name_for_message(question.step));
  } else if (is_on()) {
    results_.put(question.keys[rank],
                 {result.bytes, result.said.output, result.said.errors,
                  util::json::decimal(result.cpu_seconds, 3).number(), result.notes});
  }
}

void step_store::make(const nvcc::step& step, const os::process& process,
                      const std::vector<std::string>& inputs,
                      const std::function<std::size_t(const step_result&)>& rank_for) {
  const lookup question = find(step, {step}, inputs);
  if (question.hit) {
    space_.say(step, question.hit->said);
    if (!step.output.empty()) {
      util::write_file(step.output, question.hit->bytes);
    }
    return;
  }
  const double seconds = space_.run(step, process).cpu_seconds;
  if (is_on()) {
    const step_result result{step.output.empty() ? "" : util::read_file(step.output),
                             space_.said_by(step), seconds};
    keep(question, rank_for(result), result);
  }
}

void step_store::count_as_saved(double seconds) {
  const std::lock_guard<std::mutex> held(lock_);
  seconds_saved_ += seconds;
}

double step_store::seconds_saved() const {
  const std::lock_guard<std::mutex> held(lock_);
  return seconds_saved_;
}

bool step_store::has_refuted_a_result() const {
  const std::lock_guard<std::mutex> held(lock_);
  return !refuted_.empty();
}

void step_store::report_to(compile_outcome& outcome) const {
  const std::lock_guard<std::mutex> held(lock_);
  outcome.lookups = lookups_;
  outcome.seconds_saved = seconds_saved_;
  outcome.store_trouble = results_.trouble();
  for (const std::string& name : refuted_) {
    outcome.complaints.push_back(
        space_.recipe().source + ": " + name +
        " gives another result than the stored one, which is now removed.");
  }
}

}  // namespace smfit::compile
