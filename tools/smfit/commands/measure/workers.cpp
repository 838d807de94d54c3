#include "commands/measure/workers.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <exception>
#include <mutex>
#include <thread>

#include "common/text.hpp"

namespace smfit::measure {
namespace {

struct work_stopped : std::exception {};

std::atomic<int> caught_signal{0};
std::atomic<bool> has_failed{false};

void note_signal(int number) {
  caught_signal = number;
  // A second one does not wait for the compiler.
  std::signal(number, SIG_DFL);
}

}  // namespace

void leave_if_stopped() {
  if (caught_signal != 0 || has_failed) {
    throw work_stopped();
  }
}

void work_through(const std::vector<std::string>& names, unsigned threads, const indexed_job& job) {
  std::atomic<std::size_t> next{0};
  std::mutex lock;
  std::size_t done = 0;
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (std::size_t index = 0; (index = next++) < names.size();) {
        leave_if_stopped();
        const bool is_worth_a_line = job(index);
        const std::lock_guard<std::mutex> held(lock);
        ++done;
        if (is_worth_a_line) {
          cli::print_error('[' + std::to_string(done) + '/' + std::to_string(names.size()) + "] " +
                           names[index]);
        }
      }
    } catch (...) {
      const std::lock_guard<std::mutex> held(lock);
      failure = failure ? failure : std::current_exception();
      has_failed = true;
    }
  };

  const auto on_interrupt = std::signal(SIGINT, note_signal);
  const auto on_termination = std::signal(SIGTERM, note_signal);
  std::vector<std::thread> pool(std::min<std::size_t>(threads, names.size()));
  std::generate(pool.begin(), pool.end(), [&work] { return std::thread(work); });
  for (std::thread& each : pool) {
    each.join();
  }
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_termination);
  if (caught_signal != 0) {
    cli::print_error("stopped. The same command goes on from here.");
    std::signal(caught_signal, SIG_DFL);
    std::raise(caught_signal);
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace smfit::measure
