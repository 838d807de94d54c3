#include "size/estimates.hpp"

#include <algorithm>
#include <cstdint>

#include "util/ranges.hpp"

#ifdef SMFIT_HAS_ZLIB
#include <zlib.h>
#endif
#ifdef SMFIT_HAS_ZSTD
#include <zstd.h>
#endif

namespace smfit::size {
namespace {

// Returns the mean of `ratio_at(image, offset)` at even steps through all stored bytes, so that a
// large image counts for more. `ratio_at` also says up to which offset its answer holds.
template <class RatioAt>
double sampled_mean(const stored_images& images, std::uint64_t places, const RatioAt& ratio_at) {
  std::uint64_t total = 0;
  for (const binary::stored_image* stored : images) {
    total += stored->stored_size();
  }
  const std::uint64_t step = (total / places) + 1;
  double sum = 0;
  std::uint64_t count = 0;
  std::uint64_t place = step / 2;
  for (const binary::stored_image* stored : images) {
    std::pair<double, std::uint64_t> answer{1, 0};
    for (; place < stored->stored_size(); place += step, ++count) {
      answer = place < answer.second ? answer : ratio_at(*stored, place);
      sum += answer.first;
    }
    place -= stored->stored_size();
  }
  return count > 0 ? sum / static_cast<double>(count) : 1;
}

[[maybe_unused]] double share(std::size_t part, std::size_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 1;
}

}  // namespace

std::optional<double> estimator::zipped_ratio([[maybe_unused]] const stored_images& images) {
#ifdef SMFIT_HAS_ZLIB
  // A block is several times deflate's window.
  constexpr std::size_t block = std::size_t{128} << 10;
  // What zstd has packed, deflate leaves as it is, wherever the sample is taken.
  const auto has_zstd = [](const binary::stored_image* stored) {
    return stored->packed == binary::packing::zstd;
  };
  const std::uint64_t places = util::all_of(images, has_zstd) ? 2 : 16;
  std::vector<Bytef> packed(compressBound(block));
  return sampled_mean(images, places, [&](const binary::stored_image& stored, std::uint64_t at) {
    const std::string_view part = stored.payload.substr(at - (at % block), block);
    uLongf size = packed.size();
    compress(packed.data(), &size, reinterpret_cast<const Bytef*>(part.begin()), part.size());
    return std::pair(std::min(1.0, share(size, part.size())), at - (at % block) + block);
  });
#else
  return std::nullopt;
#endif
}

std::optional<double> estimator::compressed_ratio([[maybe_unused]] const stored_images& images,
                                                  [[maybe_unused]] binary::image_reader& reader) {
#ifdef SMFIT_HAS_ZSTD
  // nvcc's mode `size` gives about what this level does, on CUDA 12.8 to 13.2.
  constexpr int slow_level = 17;
  constexpr int quick_level = 3;
  constexpr std::size_t slow_bytes = std::size_t{384} << 10;
  const auto packed_size = [](std::string_view part, int level) {
    std::vector<char> packed(ZSTD_compressBound(part.size()));
    return ZSTD_compress(packed.data(), packed.size(), part.begin(), part.size(), level);
  };
  constexpr std::size_t block = std::size_t{2} << 20;
  constexpr std::uint64_t places = 6;
  return sampled_mean(images, places, [&](const binary::stored_image& stored, std::uint64_t at) {
    // zstd in a quicker mode cannot be told from zstd in this one.
    if (stored.packed == binary::packing::zstd || !binary::unpacker::can_open_alone(stored)) {
      return std::pair(1.0, stored.stored_size());
    }
    const std::string_view whole = reader.open(stored);
    const double scale = share(whole.size(), stored.stored_size());
    const auto start = static_cast<std::size_t>(static_cast<double>(at) * scale) / block * block;
    const std::string_view part = whole.substr(std::min(start, whole.size()), block);
    calibration& known = calibrations_[stored.code];
    if (known.read < slow_bytes) {
      // The middle is more like the rest than are the tables at a cubin's start.
      const std::size_t size = std::min(part.size(), slow_bytes);
      const std::string_view sample = part.substr((part.size() - size) / 2, size);
      known = {known.read + size, known.quick + packed_size(sample, quick_level),
               known.slow + packed_size(sample, slow_level)};
    }
    const double ratio =
        share(packed_size(part, quick_level), part.size()) * share(known.slow, known.quick);
    return std::pair(std::min(1.0, ratio * scale),
                     static_cast<std::uint64_t>(static_cast<double>(start + block) / scale));
  });
#else
  return std::nullopt;
#endif
}

}  // namespace smfit::size
