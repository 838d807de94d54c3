// A graph has the steps of one compile with what each waits for, and one loop runs them.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <vector>

namespace smfit::compile {

// Takes the number of steps that could run now, and returns how many may. One always may.
using slot_count = std::function<std::size_t(std::size_t ready)>;

class graph {
 public:
  using node = std::size_t;

  // A step may hand over some of its results early, by announce(). Its end counts as that too.
  enum class stage : unsigned char { waiting, running, announced, done, abandoned };
  struct need {
    node step;
    stage reached = stage::done;
  };

  // A step may need only steps that were added before it. Of those that are ready, the one that was
  // added first starts first. `place` is the step's place in nvcc's order.
  node add(std::size_t place, std::vector<need> needs, std::function<void()> work);

  // Once a step has thrown, only steps of earlier places still start, as they would have under
  // nvcc. The exception of the earliest place is thrown again, so timing never changes it.
  void run(const slot_count& slots);

  // The steps themselves call these three.
  void announce(node step);
  bool has(need needed);
  // Waits for a step that was added earlier. If that is abandoned, so is the caller.
  void await(need needed);

 private:
  struct entry {
    std::size_t place;
    std::vector<need> needs;
    std::function<void()> work;
    stage now = stage::waiting;
    std::exception_ptr failure = {};
  };

  bool is_met(need needed) const;
  const entry* first_failure() const;
  std::vector<node> ready_steps();
  void perform(node step);

  std::vector<entry> steps_;
  std::mutex lock_;
  std::condition_variable changed_;
  std::size_t running_ = 0;
};

}  // namespace smfit::compile
