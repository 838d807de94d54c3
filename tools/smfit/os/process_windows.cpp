#include <chrono>
#include <cstdlib>
#include <thread>

#include "os/error.hpp"
#include "os/process.hpp"
#include "os/windows.hpp"

namespace smfit::os {
namespace {

// Quotes the words as the C runtime will split them. Backslashes count double only before a quote.
std::string command_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line += line.empty() ? "\"" : " \"";
    std::size_t backslashes = 0;
    for (const char letter : word) {
      line.append(letter == '"' ? backslashes + 1 : 0, '\\') += letter;
      backslashes = letter == '\\' ? backslashes + 1 : 0;
    }
    line.append(backslashes, '\\') += '"';
  }
  return line;
}

}  // namespace

// Only inspect, diff and flags run programs here, and they need no more than this.
process_result run(const process& request) {
  constexpr int status_if_not_started = 127;
  const auto began = std::chrono::steady_clock::now();
  process_result result;
  for (const std::string& variable : request.variables) {
    _putenv(variable.c_str());
  }
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  HANDLE ends[2] = {};
  if (CreatePipe(&ends[0], &ends[1], &inherited, 0) == 0) {
    throw error("cannot start a process: " + last_failure());
  }
  const handle output(ends[0]);
  SetHandleInformation(output.get(), HANDLE_FLAG_INHERIT, 0);
  STARTUPINFOA start{};
  start.cb = sizeof start;
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdOutput = start.hStdError = ends[1];
  PROCESS_INFORMATION child{};
  std::string line = command_line(request.words);
  const char* folder = request.folder.empty() ? nullptr : request.folder.c_str();
  if (CreateProcessA(nullptr, line.data(), nullptr, nullptr, TRUE, 0, nullptr, folder, &start,
                     &child) == 0) {
    result.status = status_if_not_started;
    result.output = "cannot run " + request.words.front() + ": " + last_failure() + '\n';
    CloseHandle(ends[1]);
    return result;
  }
  CloseHandle(ends[1]);
  CloseHandle(child.hThread);
  const handle program(child.hProcess);
  for (DWORD waiting = 0;
       PeekNamedPipe(output.get(), nullptr, 0, nullptr, &waiting, nullptr) != 0;) {
    char block[4096];
    if (DWORD size = 0;
        waiting > 0 && ReadFile(output.get(), block, sizeof block, &size, nullptr) != 0) {
      result.output.append(block, size);
    } else if (request.time_limit &&
               std::chrono::steady_clock::now() - began > *request.time_limit) {
      TerminateProcess(program.get(), 1);
      break;
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }
  WaitForSingleObject(program.get(), INFINITE);
  DWORD status = 1;
  GetExitCodeProcess(program.get(), &status);
  result.status = static_cast<int>(status);
  // Programs end their lines with two bytes here.
  for (std::size_t at = 0; (at = result.output.find("\r\n", at)) != std::string::npos;) {
    result.output.erase(at, 1);
  }
  return result;
}

}  // namespace smfit::os
