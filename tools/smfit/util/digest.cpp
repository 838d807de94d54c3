#include "util/digest.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace smfit::util {
namespace {

using word = std::uint64_t;
using sixteen_words = std::array<word, 16>;

// The constants are those of RFC 7693. Each digit of an order is the place of a message word.
constexpr std::array<word, 8> initial_state{
    0x6A09E667F3BCC908, 0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0xA54FF53A5F1D36F1,
    0x510E527FADE682D1, 0x9B05688C2B3E6C1F, 0x1F83D9ABFB41BD6B, 0x5BE0CD19137E2179};
constexpr std::array<word, 10> word_orders{
    0x0123456789ABCDEF, 0xEA489FD61C02B753, 0xB8C052FDAE367194, 0x7931DCBE265A40F8,
    0x905724AFE1BC683D, 0x2C6A0B834D75FE19, 0xC51FED4A0763928B, 0xDB7EC13950F4862A,
    0x6FE9B308C2D714A5, 0xA2847615FB9E3CD0};
constexpr word digest_size = 32;

constexpr word turned(word value, int bits) { return value >> bits | value << (64 - bits); }

// The first four steps of a round mix the columns of a square, and the others its diagonals.
template <std::size_t Step>
void mix_step(sixteen_words& square, const sixteen_words& message) {
  constexpr std::size_t column = Step % 4;
  constexpr std::size_t slant = Step / 4 % 2;
  constexpr word places = word_orders[Step / 8 % 10] >> (56 - (Step % 8 * 8));
  word& a = square[column];
  word& b = square[4 + ((column + slant) % 4)];
  word& c = square[8 + ((column + (2 * slant)) % 4)];
  word& d = square[12 + ((column + (3 * slant)) % 4)];
  a += b + message[places >> 4 & 15];
  d = turned(d ^ a, 32);
  c += d;
  b = turned(b ^ c, 24);
  a += b + message[places & 15];
  d = turned(d ^ a, 16);
  c += d;
  b = turned(b ^ c, 63);
}

template <std::size_t... Steps>
void mix_steps(sixteen_words& square, const sixteen_words& message, std::index_sequence<Steps...>) {
  (mix_step<Steps>(square, message), ...);
}

}  // namespace

digest::digest() : state_(initial_state) { state_[0] ^= 0x01010000 | digest_size; }

// CUDA runs only on little-endian machines, so the words need no turning.
void digest::mix(const char* block, bool is_last) {
  sixteen_words message;
  std::memcpy(message.data(), block, block_size);
  sixteen_words square;
  std::copy(state_.begin(), state_.end(), square.begin());
  std::copy(initial_state.begin(), initial_state.end(), square.begin() + 8);
  mixed_size_ += is_last ? pending_size_ : block_size;
  square[12] ^= mixed_size_;
  square[14] ^= is_last ? ~word{0} : 0;
  mix_steps(square, message, std::make_index_sequence<96>());
  for (std::size_t at = 0; at < state_.size(); ++at) {
    state_[at] ^= square[at] ^ square[at + 8];
  }
}

digest& digest::append(std::string_view bytes) {
  while (!bytes.empty()) {
    if (pending_size_ == block_size) {
      mix(pending_.data(), false);
      pending_size_ = 0;
    }
    const std::size_t count = bytes.copy(&pending_[pending_size_], block_size - pending_size_);
    pending_size_ += count;
    bytes.remove_prefix(count);
  }
  return *this;
}

digest& digest::add(std::string_view part) {
  const word size = part.size();
  return append({reinterpret_cast<const char*>(&size), sizeof size}).append(part);
}

std::string digest::text() const {
  digest last = *this;
  std::fill(last.pending_.data() + pending_size_, last.pending_.data() + block_size, 0);
  last.mix(last.pending_.data(), true);
  std::string digits;
  for (std::size_t at = 0; at < digest_size; ++at) {
    const word byte = last.state_[at / 8] >> (at % 8 * 8);
    digits += {"0123456789abcdef"[byte >> 4 & 15], "0123456789abcdef"[byte & 15]};
  }
  return digits;
}

}  // namespace smfit::util
