#include "sharing/passes.hpp"

#include <chrono>
#include <filesystem>

#include "formats/ptx/kernels.hpp"
#include "util/files.hpp"
#include "util/parallel.hpp"

namespace smfit::sharing {
namespace {

using through = steps::runner::through;

// Of a compile's time, the part that may go to probes before any has paid.
constexpr double share_at_risk = 0.035;

// An earlier pass has failed, and its exception is the one that counts.
struct left_waiting : std::exception {};

class pass_texts {
 public:
  pass_texts(const steps::pass& own, bool records_lines)
      : witness_(util::read_file(own.witness)),
        stub_(util::read_file(own.stub)),
        source_(own.preprocess.output),
        mode_(records_lines ? witness::lines::counted : witness::lines::ignored) {}

  witness::evidence evidence() const { return {witness_, stub_, source_.bytes(), mode_}; }

 private:
  // Copies, since cicc may still be writing.
  std::string witness_;
  std::string stub_;
  os::mapped_file source_;
  witness::lines mode_;
};

bool is_past_front_end(const steps::pass& own) {
  std::error_code absent;
  return std::filesystem::file_size(own.front_end_mark, absent) > 0 && !absent;
}

}  // namespace

template <class Change>
void passes::publish(const Change& change) {
  const std::lock_guard<std::mutex> held(lock_);
  change();
  changed_.notify_all();
}

template <class Condition>
void passes::wait_until(const Condition& holds) {
  std::unique_lock<std::mutex> held(lock_);
  changed_.wait(held, [&] { return has_failed_ || holds(); });
  if (!holds()) {
    throw left_waiting();
  }
}

void passes::make_ptx(const findings* known) {
  // That of the earliest pass, whatever the threads did.
  std::vector<std::exception_ptr> failures(states_.size());
  try {
    util::in_parallel(states_.size(), runner_.threads(), [&](std::size_t pass) {
      try {
        known != nullptr ? follow(pass, *known) : measure(pass);
      } catch (const left_waiting&) {
        throw;
      } catch (...) {
        failures[pass] = std::current_exception();
        publish([this] { has_failed_ = true; });
        throw;
      }
    });
  } catch (const left_waiting&) {
    std::rethrow_exception(*std::find_if(failures.begin(), failures.end(),
                                         [](const auto& each) { return each != nullptr; }));
  }
}

bool passes::is_candidate(std::size_t lower, std::size_t pass) const {
  return may_share(steps_of(lower).arch, steps_of(pass).arch, chosen_);
}

bool passes::have_one_program(std::size_t one, std::size_t other) const {
  const std::optional<witness::program>& first = states_[one].program;
  const std::optional<witness::program>& second = states_[other].program;
  return first && second && !first->may_hide_a_difference() && !second->may_hide_a_difference() &&
         first->digest == second->digest && steps_of(one).flags == steps_of(other).flags;
}

witness::program passes::read(std::size_t pass) const {
  return witness::read_program(
      pass_texts(steps_of(pass), runner_.steps().records_lines).evidence());
}

void passes::measure(std::size_t pass) {
  const bool is_whole = !is_worth_a_probe(pass) && run_whole(pass, true);
  const double probe_seconds = is_whole ? 0 : probe(pass);
  witness::program own = read(pass);
  publish([&] { states_[pass].program = std::move(own); });
  for (std::size_t lower = 0; lower < pass; ++lower) {
    if (is_candidate(lower, pass)) {
      wait_until([&] { return states_[lower].program.has_value(); });
      if (have_one_program(lower, pass)) {
        borrow(pass, lower, is_whole);
        return;
      }
    }
  }
  if (!is_whole) {
    run_whole(pass, false);
  }
  publish([&] {
    saved_ -= probe_seconds;
    states_[pass].leader = pass;
    states_[pass].has_ptx = true;
  });
}

void passes::follow(std::size_t pass, const findings& known) {
  const architecture wanted = known.leader_of(steps_of(pass).arch, chosen_);
  std::size_t leader = 0;
  while (leader < pass && steps_of(leader).arch != wanted) {
    ++leader;
  }
  if (leader == pass) {
    run_whole(pass, false);
    publish([&] {
      states_[pass].leader = pass;
      states_[pass].has_ptx = true;
    });
    return;
  }
  if (!known.is_quiet) {
    probe(pass);
  }
  borrow(pass, leader, false);
  publish([&] { saved_ += known.is_quiet ? states_[leader].front_end : 0; });
}

bool passes::is_worth_a_probe(std::size_t pass) {
  const std::lock_guard<std::mutex> held(lock_);
  for (std::size_t lower = 0; lower < pass; ++lower) {
    const state& other = states_[lower];
    const auto passes_left = static_cast<double>(states_.size() - pass);
    const double total =
        runner_.cpu_seconds() + (passes_left * (other.front_end + (other.back_end / 2)));
    const bool can_pay = other.has_ptx && other.back_end > other.front_end / 4 &&
                         (share_at_risk * total) + saved_ + missed_ >= other.front_end;
    // A cache keeps the probe too, and hides the times.
    if (is_candidate(lower, pass) && (can_pay || runner_.has_cache())) {
      return true;
    }
  }
  return false;
}

// By its witness less the last few kilobytes, so it can be wrong. Then the front end has run twice
// for nothing, which is why this is only for a slow back end.
bool passes::looks_repeated(std::size_t pass, bool has_waited_long) {
  std::optional<witness::program> own;
  for (std::size_t lower = 0; lower < pass; ++lower) {
    std::unique_lock<std::mutex> held(lock_);
    state other = states_[lower];
    held.unlock();
    const bool is_slow = other.has_ptx ? other.back_end > 3 * other.front_end : has_waited_long;
    if (!is_candidate(lower, pass) || !is_slow || !is_past_front_end(steps_of(lower))) {
      continue;
    }
    try {
      own = own ? own : read(pass);
      if (witness::start_alike(*own, other.program ? *other.program : read(lower))) {
        return !own->may_hide_a_difference();
      }
    } catch (const util::error&) {
      // A file is not there yet, or is being written anew.
      continue;
    }
  }
  return false;
}

double passes::probe(std::size_t pass) {
  steps::step front_end = steps_of(pass).compile;
  // sccache looks for the input at a fixed place from the end.
  front_end.line =
      steps::replaced(front_end.line, " -arch compute_", " --device-syntax-only -arch compute_");
  return runner_.run(front_end, through::cache).cpu_seconds;
}

bool passes::run_whole(std::size_t pass, bool may_stop) {
  using clock = std::chrono::steady_clock;
  const steps::pass& own = steps_of(pass);
  std::filesystem::remove(own.front_end_mark);
  const clock::time_point start = clock::now();
  std::optional<clock::duration> front_end;
  // It looks once the witness is written, and again when the back end has shown itself slow.
  int looks = 0;
  const auto should_stop = [&] {
    if (!front_end && is_past_front_end(own)) {
      front_end = clock::now() - start;
    }
    const bool is_time =
        front_end && looks < 2 && clock::now() - start >= *front_end * (looks == 0 ? 1.1 : 2.5);
    looks += is_time ? 1 : 0;
    return is_time && may_stop && (looks == 1 || runner_.threads() > 1) &&
           looks_repeated(pass, looks == 2);
  };
  const os::process_result result = runner_.run(own.compile, through::cache, should_stop);
  const std::chrono::duration<double> whole = clock::now() - start;
  publish([&] {
    if (result.was_stopped) {
      saved_ -= result.cpu_seconds;
    } else {
      states_[pass].front_end = result.cpu_seconds * (front_end ? *front_end / whole : 1);
      states_[pass].back_end = result.cpu_seconds - states_[pass].front_end;
    }
  });
  return !result.was_stopped;
}

// Also where it has PTX of its own by now, so that the object does not depend on the times.
void passes::borrow(std::size_t pass, std::size_t leader, bool has_run_whole) {
  wait_until([&] { return states_[leader].has_ptx; });
  const steps::pass& own = steps_of(pass);
  const steps::pass& lender = steps_of(leader);
  util::write_file(own.compile.output, ptx::with_target(util::read_file(lender.compile.output),
                                                        "sm_" + steps::nvcc_name(own.arch)));
  util::write_file(own.stub, util::read_file(lender.stub));
  publish([&] {
    (has_run_whole ? missed_ : saved_) += states_[leader].back_end;
    states_[pass].leader = leader;
    states_[pass].has_ptx = true;
  });
}

const witness::program& passes::program_of(std::size_t pass) {
  std::optional<witness::program>& program = states_[pass].program;
  if (!program) {
    probe(pass);
    program = read(pass);
  }
  return *program;
}

std::optional<witness::difference> passes::difference(std::size_t one, std::size_t other) {
  program_of(one);
  program_of(other);
  return witness::first_difference(pass_texts(steps_of(one), false).evidence(),
                                   pass_texts(steps_of(other), false).evidence());
}

findings passes::found() const {
  findings all;
  std::vector<std::size_t> firsts;
  for (std::size_t pass = 0; pass < states_.size(); ++pass) {
    const auto first = std::find_if(firsts.begin(), firsts.end(), [&](std::size_t other) {
      return other == leader_of(pass) || have_one_program(other, pass);
    });
    const auto group = static_cast<std::size_t>(first - firsts.begin());
    if (first == firsts.end()) {
      firsts.push_back(pass);
      all.programs.emplace_back();
    }
    all.programs[group].push_back(steps_of(pass).arch);
    all.is_quiet = all.is_quiet && !runner_.has_said_something(steps_of(pass).compile);
  }
  return all;
}

bool passes::holds_cub_or_thrust() const {
  for (std::size_t pass = 0; pass < states_.size(); ++pass) {
    if (leader_of(pass) == pass &&
        witness::names_cub_or_thrust(os::mapped_file(steps_of(pass).witness).bytes())) {
      return true;
    }
  }
  return false;
}

std::string passes::doubt() const {
  for (const state& each : states_) {
    if (each.program && each.program->may_hide_a_difference()) {
      return each.program->doubt;
    }
  }
  return "";
}

double passes::mean_seconds() const {
  double sum = 0;
  double count = 0;
  for (const state& each : states_) {
    sum += each.front_end + each.back_end;
    count += each.front_end > 0 ? 1 : 0;
  }
  return count > 0 ? sum / count : 0;
}

}  // namespace smfit::sharing
