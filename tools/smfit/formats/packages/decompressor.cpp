#include "formats/packages/decompressor.hpp"

#include <new>

#include "formats/binary/bytes.hpp"
#include "util/text.hpp"

#ifdef SMFIT_HAS_ARCHIVE
#include <archive.h>
#endif
#ifdef SMFIT_HAS_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#ifdef SMFIT_HAS_ZSTD
#include <zstd.h>
#endif

namespace smfit::packages {
namespace {

constexpr std::string_view gzip_magic = "\x1F\x8B\x08";

#ifdef SMFIT_HAS_ARCHIVE

constexpr std::size_t input_block = std::size_t{1} << 20;

[[noreturn]] void fail_in_stream(const char* cause) {
  throw binary::unreadable(std::string("cut short or damaged: ") +
                           (cause != nullptr ? cause : "it ends too early"));
}

class libarchive_stream final : public decompressor {
 public:
  explicit libarchive_stream(std::string_view bytes)
      : reader_(archive_read_new(), archive_read_free) {
    if (!reader_) {
      throw std::bad_alloc();
    }
    for (const auto support : {archive_read_support_format_raw, archive_read_support_format_empty,
                               archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                               archive_read_support_filter_zstd, archive_read_support_filter_lz4}) {
      support(reader_.get());
    }
    if (starts_with(bytes, gzip_magic)) {
      archive_read_support_filter_gzip(reader_.get());
    }
    archive_entry* entry = nullptr;
    int status = archive_read_open_memory2(reader_.get(), bytes.data(), bytes.size(), input_block);
    status = status < 0 ? status : archive_read_next_header(reader_.get(), &entry);
    // With no filter but the reading itself, none has taken the bytes as its own.
    if (status < 0 || archive_filter_count(reader_.get()) < 2) {
      fail_in_stream(archive_error_string(reader_.get()));
    }
    ended_ = status == ARCHIVE_EOF;
  }

  std::size_t read(char* buffer, std::size_t size) override {
    const la_ssize_t got = ended_ ? 0 : archive_read_data(reader_.get(), buffer, size);
    if (got < 0) {
      fail_in_stream(archive_error_string(reader_.get()));
    }
    ended_ = got == 0;
    return static_cast<std::size_t>(got);
  }

  std::size_t consumed() const override {
    return static_cast<std::size_t>(archive_filter_bytes(reader_.get(), -1));
  }

 private:
  std::unique_ptr<archive, int (*)(archive*)> reader_;
  bool ended_ = false;
};

#ifdef SMFIT_HAS_ZSTD

// libarchive's own zstd filter takes no window above 128 MiB, which `zstd --long=28` passes.
class zstd_stream final : public decompressor {
 public:
  explicit zstd_stream(std::string_view bytes)
      : context_(ZSTD_createDCtx(), ZSTD_freeDCtx), input_{&bytes.front(), bytes.size(), 0} {
    if (!context_) {
      throw std::bad_alloc();
    }
    constexpr int largest_window_log = 31;
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, largest_window_log);
  }

  std::size_t read(char* buffer, std::size_t size) override {
    ZSTD_outBuffer output{buffer, size, 0};
    while (output.pos == 0 && (is_in_frame_ || input_.pos < input_.size)) {
      const std::size_t status = ZSTD_decompressStream(context_.get(), &output, &input_);
      if (ZSTD_isError(status) != 0) {
        fail_in_stream(ZSTD_getErrorName(status));
      }
      is_in_frame_ = status != 0;
      if (is_in_frame_ && output.pos == 0 && input_.pos == input_.size) {
        fail_in_stream(nullptr);
      }
    }
    return output.pos;
  }

  std::size_t consumed() const override { return input_.pos; }

 private:
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_;
  ZSTD_inBuffer input_;
  bool is_in_frame_ = false;
};

#endif
#ifdef SMFIT_HAS_ZLIB

// libarchive's own gzip filter passes over the CRC.
class gzip_stream final : public decompressor {
 public:
  explicit gzip_stream(std::string_view bytes) : bytes_(bytes) {
    constexpr int gzip_only = MAX_WBITS + 16;
    if (inflateInit2(&stream_, gzip_only) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~gzip_stream() override { inflateEnd(&stream_); }

  std::size_t read(char* buffer, std::size_t size) override {
    stream_.next_out = reinterpret_cast<Bytef*>(buffer);
    stream_.avail_out = static_cast<uInt>(size);
    while (!ended_ && stream_.avail_out == size) {
      const std::string_view input = bytes_.substr(consumed_, input_block);
      stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
      stream_.avail_in = static_cast<uInt>(input.size());
      const int status = inflate(&stream_, Z_NO_FLUSH);
      consumed_ += input.size() - stream_.avail_in;
      if (status == Z_STREAM_END) {
        // Another stream may follow, or padding.
        ended_ = bytes_.find_first_not_of('\0', consumed_) == std::string_view::npos;
        inflateReset(&stream_);
      } else if (status != Z_OK) {
        const bool wrong_sum =
            stream_.msg != nullptr && std::string_view(stream_.msg) == "incorrect data check";
        fail_in_stream(wrong_sum ? "its CRC is wrong" : stream_.msg);
      }
    }
    return size - stream_.avail_out;
  }

  std::size_t consumed() const override { return consumed_; }

 private:
  std::string_view bytes_;
  z_stream stream_{};
  std::size_t consumed_ = 0;
  bool ended_ = false;
};

#endif
#endif

}  // namespace

bool is_compressed(std::string_view start) {
  // These are the starts of xz, zstd and lz4.
  for (const char* magic : {"\xFD\x37zXZ", "\x28\xB5\x2F\xFD", "\x04\x22\x4D\x18"}) {
    if (starts_with(start, magic)) {
      return true;
    }
  }
  if (start.size() <= 4) {
    return false;
  }
  // pzstd starts with a frame that is to be skipped.
  const bool skippable = (start[0] & 0xF0) == 0x50 && starts_with(start.substr(1), "\x2A\x4D\x18");
  return skippable || starts_with(start, gzip_magic) ||
         (starts_with(start, "BZh") && starts_with(start.substr(4), "1AY&SY"));
}

bool tests_checksum_of([[maybe_unused]] std::string_view start) {
#ifdef SMFIT_HAS_ZLIB
  return true;
#else
  return !starts_with(start, gzip_magic);
#endif
}

#ifdef SMFIT_HAS_ARCHIVE
std::unique_ptr<decompressor> decompressor::open(std::string_view bytes) {
#ifdef SMFIT_HAS_ZLIB
  if (starts_with(bytes, gzip_magic)) {
    return std::make_unique<gzip_stream>(bytes);
  }
#endif
#ifdef SMFIT_HAS_ZSTD
  if (starts_with(bytes, "\x28\xB5\x2F\xFD")) {
    return std::make_unique<zstd_stream>(bytes);
  }
#endif
  return std::make_unique<libarchive_stream>(bytes);
}
#endif

}  // namespace smfit::packages
