#include "os/jobserver.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <string_view>

#include "os/files.hpp"

namespace smfit::os {
namespace {

// The server is "fifo:<path>", or the two descriptors of a pipe. make names these even to a command
// for which it has closed them, and then the numbers may be those of other files.
std::string pipe_named_in(const std::string& make_flags) {
  constexpr std::string_view option = "--jobserver-auth=";
  const std::size_t at = make_flags.rfind(option);
  if (at == std::string::npos) {
    return "";
  }
  const std::string rest = make_flags.substr(at + option.size());
  const std::string server = rest.substr(0, rest.find(' '));
  if (server.rfind("fifo:", 0) == 0) {
    return server.substr(5);
  }
  const std::size_t comma = server.find(',');
  const std::string reading_end = "/proc/self/fd/" + server.substr(0, comma);
  return id_of(reading_end) == id_of("/proc/self/fd/" + server.substr(comma + 1)) ? reading_end
                                                                                  : "";
}

}  // namespace

// The pipe is opened anew, so that O_NONBLOCK does not reach the other programs that read it.
jobserver::jobserver(const std::string& make_flags) {
  const std::string path = pipe_named_in(make_flags);
  if (std::error_code absent; std::filesystem::is_fifo(path, absent)) {
    pipe_ = open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
  }
}

jobserver::~jobserver() {
  if (is_there()) {
    hold(0);
    close(pipe_);
  }
}

std::size_t jobserver::hold(std::size_t count) {
  while (tokens_.size() > count && write(pipe_, &tokens_.back(), 1) == 1) {
    tokens_.pop_back();
  }
  for (char token = 0; tokens_.size() < count && read(pipe_, &token, 1) == 1;) {
    tokens_ += token;
  }
  return tokens_.size();
}

}  // namespace smfit::os
