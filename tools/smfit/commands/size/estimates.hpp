// What images would come to in a zip, or compressed by nvcc. Large ones are judged from a sample.
#pragma once

#include <optional>
#include <vector>

#include "binary/unpacker.hpp"

namespace smfit::size {

using stored_images = std::vector<const binary::stored_image*>;

// Each is the new size over the stored size, or nothing if smfit lacks the library.
std::optional<double> zipped_ratio(const stored_images& images);
std::optional<double> compressed_ratio(const stored_images& images, binary::image_reader& reader);

}  // namespace smfit::size
