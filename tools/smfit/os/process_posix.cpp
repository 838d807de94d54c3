#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <set>
#include <string_view>

#include "os/error.hpp"
#include "os/process.hpp"
#include "os/system.hpp"

namespace smfit::os {

// os/preload/CMakeLists.txt defines these.
extern const unsigned char preload_bytes[];
extern const unsigned preload_size;

namespace {

constexpr int ending_signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};
constexpr int status_not_started = 127;

std::atomic<bool> is_guarded{false};
std::atomic<int> caught_signal{0};

void note_signal(int number) { caught_signal = number; }

void replace_handlers(void (*from)(int), void (*to)(int)) {
  for (const int number : ending_signals) {
    struct sigaction action {};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == from) {
      std::signal(number, to);
    }
  }
}

std::vector<char*> c_strings(const std::vector<std::string>& words) {
  std::vector<char*> list;
  list.reserve(words.size() + 1);
  for (const std::string& word : words) {
    list.push_back(const_cast<char*>(word.c_str()));
  }
  list.push_back(nullptr);
  return list;
}

// Of several variables with one name, the last counts.
std::vector<std::string> environment_with(const std::vector<std::string>& variables) {
  std::vector<std::string> environment;
  std::set<std::string_view> names;
  const auto add = [&](std::string_view entry) {
    const std::size_t equals = entry.find('=');
    if (names.insert(entry.substr(0, equals)).second && equals != std::string_view::npos) {
      environment.emplace_back(entry);
    }
  };
  std::for_each(variables.rbegin(), variables.rend(), add);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    add(*entry);
  }
  return environment;
}

// Returns a path from which any child can load the library, or nothing where the system forbids
// that. The library stays in memory, since a temporary folder may not allow programs.
std::string offer_preload_library() {
  const int file = memfd_create("smfit-preload", MFD_CLOEXEC);
  if (file < 0 || write(file, preload_bytes, preload_size) != static_cast<ssize_t>(preload_size) ||
      mmap(nullptr, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0) == MAP_FAILED) {
    return "";
  }
  const std::string path = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file);
  return access(path.c_str(), R_OK) == 0 ? path : "";
}

// A channel connects this program and a child.
class channel {
 public:
  enum class kind : unsigned char { from_child, both_ways };

  explicit channel(kind way = kind::from_child) {
    if ((way == kind::from_child
             ? pipe2(ends_, O_CLOEXEC)
             : socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends_)) != 0) {
      throw error(std::string("cannot start a program: ") + std::strerror(errno));
    }
  }
  channel(const channel&) = delete;
  channel& operator=(const channel&) = delete;
  ~channel() {
    close_end(0);
    close_end(1);
  }

  // This end is -1 once all has been read.
  int own_end() const { return ends_[0]; }
  int child_end() const { return ends_[1]; }
  void close_child_end() { close_end(1); }

  void read_into(std::string& text) {
    char buffer[16384];
    const ssize_t size = read(own_end(), buffer, sizeof buffer);
    if (size > 0) {
      text.append(buffer, static_cast<std::size_t>(size));
    } else if (size == 0 || errno != EINTR) {
      close_end(0);
    }
  }

 private:
  void close_end(int end) {
    if (ends_[end] >= 0) {
      close(ends_[end]);
      ends_[end] = -1;
    }
  }

  int ends_[2] = {-1, -1};
};

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
}

// A child is a running program. It is killed if nobody has waited for it.
class child {
 public:
  explicit child(const process& request) : request_(request), has_own_group_(is_guarded) {
    start();
  }
  child(const child&) = delete;
  child& operator=(const child&) = delete;
  ~child() {
    if (id_ > 0) {
      kill_it();
      waitpid(id_, nullptr, 0);
    }
  }

  process_result finish() {
    const auto start = std::chrono::steady_clock::now();
    process_result result;
    std::string cause;
    while (failure_.own_end() >= 0) {
      failure_.read_into(cause);
    }
    while (!result.was_stopped && (output_.own_end() >= 0 || errors_.own_end() >= 0)) {
      listen(result);
      if (request_.time_limit && std::chrono::steady_clock::now() - start > *request_.time_limit) {
        kill_it();
      }
    }
    if (result.was_stopped) {
      kill_it();
    }
    int status = 0;
    rusage usage{};
    while (wait4(id_, &status, 0, &usage) < 0 && errno == EINTR) {
    }
    id_ = 0;
    if (!cause.empty()) {
      result.output = "cannot run " + request_.words.front() +
                      (request_.folder.empty() ? "" : " in " + request_.folder) + ": " +
                      std::strerror(static_cast<unsigned char>(cause.front()));
    }
    if (!result.was_stopped) {
      result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
      result.status = WIFSIGNALED(status) ? 128 + result.signal : WEXITSTATUS(status);
    }
    result.cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    result.peak_bytes = static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
    return result;
  }

 private:
  void kill_it() const { kill(has_own_group_ ? -id_ : id_, SIGKILL); }

  std::vector<std::string> variables() const {
    static const std::string library = offer_preload_library();
    std::vector<std::string> settings = request_.variables;
    if (request_.is_compiler && !library.empty()) {
      const std::string tunables = variable("GLIBC_TUNABLES");
      settings.insert(settings.end(), {"LD_PRELOAD=" + variable("LD_PRELOAD") + ' ' + library,
                                       "GLIBC_TUNABLES=glibc.malloc.hugetlb=1" +
                                           (tunables.empty() ? "" : ':' + tunables),
                                       "SMFIT_PAUSE_AFTER=" + request_.pauses_after,
                                       "SMFIT_PAUSE_SOCKET=" + std::to_string(pause_.child_end())});
    }
    return settings;
  }

  void start() {
    const std::vector<std::string> environment = environment_with(variables());
    const std::vector<char*> arguments = c_strings(request_.words);
    const std::vector<char*> settings = c_strings(environment);
    id_ = fork();
    if (id_ < 0) {
      throw error("cannot start " + request_.words.front() + ": " + std::strerror(errno));
    }
    if (id_ > 0) {
      for (channel* connection : {&output_, &errors_, &pause_, &failure_}) {
        connection->close_child_end();
      }
      return;
    }
    if (has_own_group_) {
      setpgid(0, 0);
      // A SIGKILL for the caller's group no longer reaches the child.
      prctl(PR_SET_PDEATHSIG, SIGKILL);
    }
    const std::string& input = request_.input;
    if ((request_.folder.empty() || chdir(request_.folder.c_str()) == 0) &&
        (input.empty() || dup2(open(input.c_str(), O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0) &&
        (request_.pauses_after.empty() || fcntl(pause_.child_end(), F_SETFD, 0) == 0) &&
        dup2(output_.child_end(), STDOUT_FILENO) >= 0 &&
        dup2((request_.keeps_errors_apart ? errors_ : output_).child_end(), STDERR_FILENO) >= 0) {
      execvpe(arguments[0], arguments.data(), settings.data());
    }
    const char cause = static_cast<char>(errno);
    _exit(write(failure_.child_end(), &cause, 1) == 1 ? status_not_started
                                                      : status_not_started - 1);
  }

  // A pause is answered only once all that the program has said before it is read.
  void listen(process_result& result) {
    constexpr int milliseconds_between_looks_for_signals = 50;
    pollfd waiting[] = {{output_.own_end(), POLLIN, 0},
                        {errors_.own_end(), POLLIN, 0},
                        {pause_.own_end(), POLLIN, 0}};
    poll(waiting, 3, milliseconds_between_looks_for_signals);
    std::string call;
    if (waiting[0].revents != 0) {
      output_.read_into(result.output);
    } else if (waiting[1].revents != 0) {
      errors_.read_into(result.errors);
    } else if (waiting[2].revents != 0) {
      pause_.read_into(call);
      call.copy(reinterpret_cast<char*>(&result.cpu_seconds), sizeof result.cpu_seconds);
    }
    result.was_stopped = caught_signal != 0 || (!call.empty() && !request_.may_go_on(result));
    if (!call.empty() && !result.was_stopped) {
      send(pause_.own_end(), call.data(), 1, MSG_NOSIGNAL);
    }
  }

  const process& request_;
  bool has_own_group_;
  pid_t id_ = 0;
  channel output_;
  channel errors_;
  channel pause_{channel::kind::both_ways};
  // This one carries the child's errno, and is closed unused when the program starts.
  channel failure_;
};

}  // namespace

process_result run(const process& request) {
  process_result result = caught_signal == 0 ? child(request).finish() : process_result();
  if (caught_signal != 0) {
    throw interrupted();
  }
  return result;
}

void become(const std::vector<std::string>& words, const std::vector<std::string>& variables) {
  const std::vector<std::string> environment = environment_with(variables);
  std::fflush(nullptr);
  execvpe(words.front().c_str(), c_strings(words).data(), c_strings(environment).data());
  throw error("cannot run \"" + words.front() + "\": " + std::strerror(errno) + '.');
}

std::string bytes_from_child(std::size_t size, const std::function<void(void*)>& work) {
  void* shared = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = shared != MAP_FAILED ? fork() : -1;
  if (child < 0) {
    throw error(std::string("cannot start a process: ") + std::strerror(errno));
  }
  if (child == 0) {
    work(shared);
    _exit(0);
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  std::string bytes(static_cast<const char*>(shared), size);
  munmap(shared, size);
  return bytes;
}

// A signal that is ignored, as under nohup, stays so.
interruption_guard::interruption_guard() {
  is_guarded = true;
  replace_handlers(SIG_DFL, note_signal);
}

interruption_guard::~interruption_guard() {
  is_guarded = false;
  replace_handlers(note_signal, SIG_DFL);
  if (caught_signal != 0) {
    std::raise(caught_signal);
  }
}

}  // namespace smfit::os
