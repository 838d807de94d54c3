#include "compile/graph.hpp"

#include <algorithm>
#include <chrono>
#include <future>

#include "util/ranges.hpp"

namespace smfit::compile {
namespace {

// A step has waited for one that failed, whose exception is the one that counts.
struct left_waiting : std::exception {};

}  // namespace

graph::node graph::add(std::size_t place, std::vector<need> needs, std::function<void()> work) {
  steps_.push_back({place, std::move(needs), std::move(work)});
  return steps_.size() - 1;
}

bool graph::is_met(need needed) const {
  const stage now = steps_[needed.step].now;
  return now >= needed.reached && now != stage::abandoned;
}

const graph::entry* graph::first_failure() const {
  const entry* first = nullptr;
  for (const entry& step : steps_) {
    if (step.failure && (first == nullptr || step.place < first->place)) {
      first = &step;
    }
  }
  return first;
}

// Abandons the steps that can no longer run, and returns those that can start.
std::vector<graph::node> graph::ready_steps() {
  const entry* failed = first_failure();
  const auto is_lost = [this](need needed) { return steps_[needed.step].now == stage::abandoned; };
  std::vector<node> ready;
  for (node index = 0; index < steps_.size(); ++index) {
    entry& step = steps_[index];
    if (step.now != stage::waiting) {
      continue;
    }
    if ((failed != nullptr && failed->place <= step.place) || util::any_of(step.needs, is_lost)) {
      step.now = stage::abandoned;
      changed_.notify_all();
    } else if (util::all_of(step.needs, [this](need needed) { return is_met(needed); })) {
      ready.push_back(index);
    }
  }
  return ready;
}

void graph::run(const slot_count& slots) {
  // A jobserver does not tell when it has a token, so the loop asks again while steps wait for one.
  constexpr std::chrono::milliseconds time_between_askings(50);
  std::vector<std::future<void>> threads;
  std::unique_lock<std::mutex> held(lock_);
  for (std::vector<node> ready; !(ready = ready_steps()).empty() || running_ > 0;) {
    const std::size_t limit = std::max<std::size_t>(slots(running_ + ready.size()), 1);
    for (auto step = ready.begin(); step != ready.end() && running_ < limit; ++step) {
      steps_[*step].now = stage::running;
      ++running_;
      threads.push_back(std::async(std::launch::async, &graph::perform, this, *step));
    }
    changed_.wait_for(held, time_between_askings);
  }
  slots(0);
  if (const entry* failed = first_failure()) {
    std::rethrow_exception(failed->failure);
  }
}

void graph::perform(node step) {
  stage end = stage::abandoned;
  std::exception_ptr failure;
  try {
    steps_[step].work();
    end = stage::done;
  } catch (const left_waiting&) {
    failure = nullptr;
  } catch (...) {
    failure = std::current_exception();
  }
  const std::lock_guard<std::mutex> held(lock_);
  steps_[step].now = end;
  steps_[step].failure = failure;
  --running_;
  changed_.notify_all();
}

void graph::announce(node step) {
  const std::lock_guard<std::mutex> held(lock_);
  steps_[step].now = stage::announced;
  changed_.notify_all();
}

bool graph::has(need needed) {
  const std::lock_guard<std::mutex> held(lock_);
  return is_met(needed);
}

void graph::await(need needed) {
  std::unique_lock<std::mutex> held(lock_);
  changed_.wait(held, [&] { return steps_[needed.step].now >= needed.reached; });
  if (!is_met(needed)) {
    throw left_waiting();
  }
}

}  // namespace smfit::compile
