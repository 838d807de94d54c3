#include "formats/binary/cuobjdump.hpp"

#include <chrono>
#include <filesystem>

#include "formats/binary/bytes.hpp"
#include "os/files.hpp"
#include "os/process.hpp"
#include "os/system.hpp"
#include "util/files.hpp"

namespace smfit::binary {

std::string find_cuobjdump() {
  std::string path = util::find_program("cuobjdump");
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    const std::string in_toolkit = os::variable(name) + "/bin/cuobjdump" + os::program_suffix;
    if (path.empty() && !os::variable(name).empty() && os::is_program(in_toolkit)) {
      path = in_toolkit;
    }
  }
  return path;
}

std::string extract_image(const std::string& cuobjdump, const stored_image& stored) {
  constexpr const char* input = "input.fatbin";
  if (!os::is_program(cuobjdump)) {
    throw unreadable("cannot run " + cuobjdump + ": it is not a program");
  }
  // cuobjdump writes into its working folder.
  const os::temporary_folder folder;
  util::write_file(folder.path() + '/' + input, fatbin_of(stored));
  const char* option = stored.code.kind == image_kind::ptx ? "-xptx" : "-xelf";
  os::process tool{{util::real_path(cuobjdump), option, "all", input}, folder.path()};
  tool.time_limit = std::chrono::seconds(60);
  const os::process_result result = os::run(tool);
  namespace fs = std::filesystem;
  for (const auto& entry : fs::directory_iterator(fs::u8path(folder.path()))) {
    if (result.succeeded() && entry.path().filename() != input) {
      return util::read_file(entry.path().u8string());
    }
  }
  const std::string line = result.output.substr(0, 200);
  throw unreadable(cuobjdump + " could not unpack the " + to_string(stored.code) + " image" +
                   (line.empty() ? "" : ": ") + line.substr(0, line.find('\n')));
}

}  // namespace smfit::binary
