#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "os/error.hpp"
#include "os/system.hpp"

namespace smfit::os {

void prepare_streams() {}

bool bind_to_cpus(const std::vector<int>& cpus) {
  constexpr std::size_t most_cpus = std::size_t{1} << 16;
  std::vector<cpu_set_t> inherited(most_cpus / CPU_SETSIZE);
  std::vector<cpu_set_t> near(inherited.size());
  const std::size_t size = inherited.size() * sizeof(cpu_set_t);
  const bool known = sched_getaffinity(0, size, inherited.data()) == 0;
  for (const int cpu : cpus) {
    if (CPU_ISSET_S(cpu, size, inherited.data())) {
      CPU_SET_S(cpu, size, near.data());
    }
  }
  const bool has_any = CPU_COUNT_S(size, near.data()) > 0;
  if (!known || (has_any && sched_setaffinity(0, size, near.data()) != 0)) {
    throw error(std::strerror(errno));
  }
  return has_any;
}

std::string own_path() { return std::filesystem::read_symlink("/proc/self/exe").string(); }

std::string parent_path() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/" + std::to_string(getppid()) + "/exe", unknown);
}

bool is_program(const std::string& path) {
  return access(path.c_str(), X_OK) == 0 && !std::filesystem::is_directory(path);
}

unsigned usable_cores() {
  cpu_set_t usable;
  const long count = sched_getaffinity(0, sizeof usable, &usable) == 0
                         ? CPU_COUNT(&usable)
                         : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<unsigned>(std::max(count, 1L));
}

std::optional<std::size_t> terminal_width(stream which) {
  if (isatty(static_cast<int>(which)) == 0) {
    return std::nullopt;
  }
  winsize size{};
  const bool known = ioctl(static_cast<int>(which), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return known ? size.ws_col : 80;
}

}  // namespace smfit::os
