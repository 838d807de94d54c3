#include "common/process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string_view>

#include "common/command.hpp"

namespace smfit::cli {
namespace {

std::vector<char*> c_strings(const std::vector<std::string>& words) {
  std::vector<char*> list;
  list.reserve(words.size() + 1);
  for (const std::string& word : words) {
    list.push_back(const_cast<char*>(word.c_str()));
  }
  list.push_back(nullptr);
  return list;
}

std::vector<std::string> environment_with(const std::vector<std::string>& variables) {
  std::vector<std::string> all = variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    if (std::none_of(variables.begin(), variables.end(),
                     [name](const std::string& own) { return own.rfind(name, 0) == 0; })) {
      all.emplace_back(*entry);
    }
  }
  return all;
}

std::string read_to_end(int input) {
  std::string text;
  char buffer[4096];
  for (ssize_t size = 0; (size = read(input, buffer, sizeof buffer)) != 0;) {
    if (size > 0) {
      text.append(buffer, static_cast<std::size_t>(size));
    } else if (errno != EINTR) {
      break;
    }
  }
  close(input);
  return text;
}

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
}

}  // namespace

process_result run_process(const std::vector<std::string>& command, const std::string& folder,
                           const std::vector<std::string>& variables) {
  const std::vector<std::string> environment = environment_with(variables);
  const std::vector<char*> arguments = c_strings(command);
  const std::vector<char*> settings = c_strings(environment);
  int output[2];
  // It carries the child's errno, and is closed unused when the program starts.
  int failure[2];
  const bool has_pipes = pipe2(output, O_CLOEXEC) == 0 && pipe2(failure, O_CLOEXEC) == 0;
  const pid_t child = has_pipes ? fork() : -1;
  if (child < 0) {
    throw error("cannot start " + command.front() + ": " + std::strerror(errno));
  }
  if (child == 0) {
    if ((folder.empty() || chdir(folder.c_str()) == 0) && dup2(output[1], STDOUT_FILENO) >= 0 &&
        dup2(output[1], STDERR_FILENO) >= 0) {
      execvpe(arguments[0], arguments.data(), settings.data());
    }
    const char cause = static_cast<char>(errno);
    _exit(write(failure[1], &cause, 1) == 1 ? 127 : 126);
  }
  close(output[1]);
  close(failure[1]);

  const std::string cause = read_to_end(failure[0]);
  process_result result;
  result.output = read_to_end(output[0]);
  if (!cause.empty()) {
    result.output = "cannot run " + command.front() + (folder.empty() ? "" : " in " + folder) +
                    ": " + std::strerror(static_cast<unsigned char>(cause.front()));
  }
  int status = -1;
  rusage usage{};
  while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR) {
  }
  result.succeeded = status == 0;
  result.cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
  return result;
}

}  // namespace smfit::cli
