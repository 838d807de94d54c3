#include "formats/binary/unpacker.hpp"

#include <algorithm>
#include <memory>
#include <tuple>

#include "formats/binary/cuobjdump.hpp"
#include "os/system.hpp"
#include "util/text.hpp"

#ifdef SMFIT_HAS_LZ4
#include <lz4.h>
#endif
#ifdef SMFIT_HAS_ZSTD
#include <zstd.h>
#endif

namespace smfit::binary {
namespace {

struct codec {
  const char* name;
  // Whether the packed bytes can give that size, so that a damaged size allocates nothing.
  bool (*can_give)(std::string_view packed, std::size_t size);
  bool (*unpack)(std::string_view packed, char* into, std::size_t size);
};

#ifdef SMFIT_HAS_LZ4
constexpr codec lz4_codec{
    "lz4",
    [](std::string_view packed, std::size_t size) {
      constexpr std::size_t best_ratio = 255;
      return packed.size() <= LZ4_MAX_INPUT_SIZE && size <= packed.size() * best_ratio;
    },
    [](std::string_view packed, char* into, std::size_t size) {
      const int capacity = static_cast<int>(size);
      return LZ4_decompress_safe(packed.data(), into, static_cast<int>(packed.size()), capacity) ==
             capacity;
    }};
#else
constexpr codec lz4_codec{"lz4", nullptr, nullptr};
#endif

#ifdef SMFIT_HAS_ZSTD
constexpr codec zstd_codec{
    "zstd",
    [](std::string_view packed, std::size_t size) {
      const auto recorded = ZSTD_getFrameContentSize(packed.data(), packed.size());
      return recorded == size || recorded == ZSTD_CONTENTSIZE_UNKNOWN;
    },
    [](std::string_view packed, char* into, std::size_t size) {
      // Making a context takes longer than unpacking a small image.
      static thread_local const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(
          ZSTD_createDCtx(), ZSTD_freeDCtx);
      return context &&
             ZSTD_decompressDCtx(context.get(), into, size, packed.data(), packed.size()) == size;
    }};
#else
constexpr codec zstd_codec{"zstd", nullptr, nullptr};
#endif

const codec& codec_of(const stored_image& stored) {
  return stored.packed == packing::zstd ? zstd_codec : lz4_codec;
}

}  // namespace

unsigned unpacking_threads() { return std::min(os::usable_cores(), 4U); }

bool unpacker::can_open(const stored_image& stored) {
  return stored.code.kind != image_kind::lto && stored.packed != packing::opaque;
}

bool unpacker::can_open_alone(const stored_image& stored) {
  return can_open(stored) && (stored.packed == packing::none || codec_of(stored).unpack != nullptr);
}

const stored_image* unpacker::cheapest(const fatbin& module) {
  // Plain bytes need no library, and of a plain cubin only the symbol table is read. Tile IR
  // names no kernels.
  const auto cost = [](const stored_image& stored) {
    return std::tuple(stored.is_tile_ir, stored.packed != packing::none, stored.unpacked_size);
  };
  const stored_image* best = nullptr;
  for (const stored_image& stored : module.images) {
    if (can_open(stored) && (best == nullptr || cost(stored) < cost(*best))) {
      best = &stored;
    }
  }
  return best;
}

image_symbols unpacker::symbols(const stored_image& stored) const {
  image_reader reader(*this);
  const std::string_view bytes = reader.open(stored);
  if (stored.code.kind == image_kind::cubin) {
    return cubin_symbols(elf_file(bytes));
  }
  return stored.is_tile_ir ? tile_ir_symbols(bytes) : ptx_symbols(bytes);
}

std::string_view image_reader::open(const stored_image& stored) {
  const auto what = [&stored] { return "the " + to_string(stored.code) + " image"; };
  if (!unpacker::can_open(stored)) {
    throw unreadable(what() + " is in an encoding that only NVIDIA's tools read");
  }
  if (stored.packed == packing::none) {
    return stored.payload.substr(stored.bundle_offset, stored.unpacked_size);
  }
  const std::size_t size = stored.is_bundled() ? stored.bundle_size : stored.unpacked_size;
  if (size > tools_.largest_image_) {
    throw unreadable(what() + " would unpack to " + util::byte_size(size) + ", and the limit is " +
                     util::byte_size(tools_.largest_image_));
  }
  const codec& method = codec_of(stored);
  if (method.unpack == nullptr) {
    const std::string program = tools_.cuobjdump_.empty() ? find_cuobjdump() : tools_.cuobjdump_;
    if (program.empty() || stored.is_tile_ir) {
      throw missing_tool(what() + " is compressed with " + method.name +
                         ". This smfit was built without that library" +
                         (stored.is_tile_ir ? "" : ", and found no cuobjdump"));
    }
    return extracted_ = extract_image(program, stored);
  }
  if (unpacked_ != stored.payload.data()) {
    unpacked_ = nullptr;
    const std::string_view packed = stored.payload.substr(0, stored.packed_size);
    const bool plausible = method.can_give(packed, size);
    if (plausible && size > capacity_) {
      buffer_.reset();
      buffer_.reset(new char[size]);
      capacity_ = size;
    }
    if (!plausible || !method.unpack(packed, buffer_.get(), size)) {
      fail_as_damaged(what() + " does not decompress");
    }
    unpacked_ = stored.payload.data();
  }
  return {buffer_.get() + stored.bundle_offset, stored.unpacked_size};
}

}  // namespace smfit::binary
