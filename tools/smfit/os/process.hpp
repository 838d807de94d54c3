// Runs other programs. Several threads may do so at once.
#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace smfit::os {

struct process_result {
  // The status is as a shell gives it: 127 if the program could not start, and 128 more than a
  // fatal signal.
  int status = 0;
  // This signal has killed the program, unless it is 0.
  int signal = 0;
  // Whether the caller has ended the program at its pause. Then the status is 0.
  bool was_stopped = false;
  // The output has the cause if the program could not start.
  std::string output;
  std::string errors;
  // These two count the program and all that it waited for.
  double cpu_seconds = 0;
  std::uint64_t peak_bytes = 0;

  bool succeeded() const { return status == 0; }
};

struct process {
  // A bare first word is looked up in this program's PATH.
  std::vector<std::string> words;
  // An empty folder means the present one.
  std::string folder = {};
  // Each variable is NAME=value, and goes on top of this program's own. A bare NAME removes one.
  std::vector<std::string> variables = {};
  // Without this flag, standard error goes into `output` too.
  bool keeps_errors_apart = false;
  // A program that may hang on bad input is killed after this time.
  std::optional<std::chrono::seconds> time_limit = {};

  // The remaining fields count only on Linux.

  // The program gets this file as its standard input, if one is named.
  std::string input = {};
  // A compiler gets the library of os/preload/, which gives it huge pages and can pause it.
  bool is_compiler = false;
  // A compiler pauses once it has closed this file, with all its other files flushed. Then
  // `may_go_on` gets its messages and its time so far, and decides. Where the library cannot be
  // loaded, the compiler runs through and `may_go_on` is never called.
  std::string pauses_after = {};
  std::function<bool(const process_result& so_far)> may_go_on = {};
};

// Throws `interrupted` under an interruption_guard.
process_result run(const process& request);

// What follows is not there on Windows.

// Replaces this program with another, which keeps its streams. Throws `error` if that cannot start.
[[noreturn]] void become(const std::vector<std::string>& words,
                         const std::vector<std::string>& variables = {});

// Runs `work` in a copy of this process, and gives the `size` bytes that it has written. They start
// as zeros. Whatever `work` loads or breaks stays in the copy.
std::string bytes_from_child(std::size_t size, const std::function<void(void*)>& work);

struct interrupted : std::exception {};

// While a guard lasts, a signal that would end this program kills what run() has started, with its
// children, and makes run() throw. The signal takes effect when the guard goes, so that the
// destructors in between remove their files.
class interruption_guard {
 public:
  interruption_guard();
  interruption_guard(const interruption_guard&) = delete;
  interruption_guard& operator=(const interruption_guard&) = delete;
  ~interruption_guard();
};

}  // namespace smfit::os
