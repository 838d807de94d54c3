// Answers questions to arch.hpp.
//   arch parse <list>    the images, or the error
//   arch each <list>...  a line of images for each list, empty where it is refused
//   arch loads <list>    for each known GPU, the image that the driver loads
//   arch loads <list> <gpu>...   the same for these GPUs
//   arch names <list> [<cuda>]   the GPUs that the list names, with that toolkit
#include "smfit/arch.hpp"

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

static_assert(smfit::runs_on({smfit::image_kind::cubin, {{8, 0}}}, {8, 9}));
static_assert(!smfit::runs_on({smfit::image_kind::lto, {{8, 0}}}, {8, 0}));

int main(int count, char** words) {
  if (count < 3) {
    return 2;
  }
  const std::string question = words[1];
  if (question == "each") {
    for (int index = 2; index < count; ++index) {
      std::puts(to_string(smfit::parse_images(words[index]).images).c_str());
    }
    return 0;
  }
  const smfit::parsed_images list = smfit::parse_images(words[2]);
  if (!list) {
    std::fputs(list.error.c_str(), stderr);
    return 1;
  }
  if (question == "parse") {
    std::puts(to_string(list.images).c_str());
  } else if (question == "names") {
    std::optional<smfit::cuda_release> toolkit;
    if (const auto release = smfit::parse_capability(count > 3 ? words[3] : "")) {
      toolkit = smfit::cuda_release{release->major, release->minor};
    }
    for (const smfit::capability gpu : named_gpus(list.images, toolkit)) {
      std::puts(to_string(gpu).c_str());
    }
  } else {
    std::vector<smfit::capability> gpus;
    for (int index = 3; index < count; ++index) {
      gpus.push_back(smfit::parse_capability(words[index]).value_or(smfit::capability{}));
    }
    for (const smfit::capability gpu : gpus.empty() ? smfit::known_gpus() : gpus) {
      if (const auto loaded = loaded_image(list.images, gpu)) {
        std::printf("%s %s\n", to_string(gpu).c_str(), to_string(*loaded).c_str());
      }
    }
  }
}
