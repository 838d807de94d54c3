// Estimates the size of images in a zip, or compressed by nvcc. Large ones are judged from a
// sample.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "formats/binary/unpacker.hpp"

namespace smfit::size {

using stored_images = std::vector<const binary::stored_image*>;

// Each gives the new size over the stored size, or nothing if smfit lacks the library. One serves a
// whole run, since what it learns from the first files spares work on the others.
class estimator {
 public:
  static std::optional<double> zipped_ratio(const stored_images& images);
  std::optional<double> compressed_ratio(const stored_images& images, binary::image_reader& reader);

 private:
  // These are the sizes of an image's first samples: unpacked, at a quick level and at nvcc's.
  struct calibration {
    std::size_t read = 0;
    std::size_t quick = 0;
    std::size_t slow = 0;
  };
  std::map<image, calibration> calibrations_;
};

}  // namespace smfit::size
