// os::run() loads this library into a compiler. It can pause the compiler when that closes a
// certain file, and it asks for huge pages. It must not need the C++ library.
#undef _FILE_OFFSET_BITS
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace {

bool is_file_to_pause_after(std::FILE* stream) {
  const char* path = std::getenv("SMFIT_PAUSE_AFTER");
  struct stat named {};
  struct stat opened {};
  return path != nullptr && stat(path, &named) == 0 && fstat(fileno(stream), &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

// The program tells its CPU time, and smfit answers with a byte to let it go on. If smfit has gone,
// the program ends too.
void pause_for_smfit() {
  const char* number = std::getenv("SMFIT_PAUSE_SOCKET");
  const int socket = number != nullptr ? std::atoi(number) : -1;
  char byte = 0;
  std::fflush(nullptr);
  const double cpu_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  if (write(socket, &cpu_seconds, sizeof cpu_seconds) < 0) {
    return;
  }
  ssize_t count = 0;
  while ((count = read(socket, &byte, 1)) < 0 && errno == EINTR) {
  }
  if (count != 1) {
    _exit(1);
  }
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int fclose(std::FILE* stream) {
  const bool pauses = is_file_to_pause_after(stream);
  const int status = reinterpret_cast<decltype(&fclose)>(dlsym(RTLD_NEXT, "fclose"))(stream);
  if (pauses) {
    pause_for_smfit();
  }
  return status;
}

// The compilers' own allocators map their memory, and then spend much of their time on page faults.
extern "C" void* mmap(void* address, size_t size, int protection, int flags, int file,
                      off_t offset) noexcept {
  void* start = mmap64(address, size, protection, flags, file, offset);
  if (start != MAP_FAILED && (flags & MAP_ANONYMOUS) != 0) {
    madvise(start, size, MADV_HUGEPAGE);
  }
  return start;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
