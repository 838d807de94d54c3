#include "util/digest.hpp"

#include <array>
#include <cmath>
#include <cstdint>

namespace smfit::util {
namespace {

using word = std::uint32_t;
constexpr std::size_t block_size = 64;

// FIPS 180-4 defines them as the fractions of the primes' square and cube roots.
struct sha_constants {
  std::array<word, 8> start{};
  std::array<word, 64> rounds{};

  sha_constants() {
    const auto fraction = [](double root) {
      return static_cast<word>(std::ldexp(root - std::floor(root), 32));
    };
    std::size_t count = 0;
    for (int number = 2; count < rounds.size(); ++number) {
      int divisor = 2;
      while (number % divisor != 0) {
        ++divisor;
      }
      if (divisor == number) {
        if (count < start.size()) {
          start[count] = fraction(std::sqrt(number));
        }
        rounds[count++] = fraction(std::cbrt(number));
      }
    }
  }
};

constexpr word turned(word value, int bits) { return value >> bits | value << (32 - bits); }

void mix_block(std::array<word, 8>& state, const char* block, const std::array<word, 64>& rounds) {
  std::array<word, 64> schedule{};
  for (std::size_t at = 0; at < block_size; ++at) {
    schedule[at / 4] = schedule[at / 4] << 8 | static_cast<unsigned char>(block[at]);
  }
  for (std::size_t at = 16; at < schedule.size(); ++at) {
    const word far = schedule[at - 15];
    const word near = schedule[at - 2];
    schedule[at] = schedule[at - 16] + (turned(far, 7) ^ turned(far, 18) ^ far >> 3) +
                   schedule[at - 7] + (turned(near, 17) ^ turned(near, 19) ^ near >> 10);
  }
  auto [a, b, c, d, e, f, g, h] = state;
  for (std::size_t at = 0; at < schedule.size(); ++at) {
    const word first = h + (turned(e, 6) ^ turned(e, 11) ^ turned(e, 25)) + ((e & f) ^ (~e & g)) +
                       rounds[at] + schedule[at];
    const word second =
        (turned(a, 2) ^ turned(a, 13) ^ turned(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g;
    g = f;
    f = e;
    e = d + first;
    d = c;
    c = b;
    b = a;
    a = first + second;
  }
  const std::array<word, 8> mixed{a, b, c, d, e, f, g, h};
  for (std::size_t at = 0; at < state.size(); ++at) {
    state[at] += mixed[at];
  }
}

}  // namespace

std::string sha256(std::string_view bytes) {
  static const sha_constants constants;
  const std::size_t whole = bytes.size() - (bytes.size() % block_size);
  std::string last = std::string(bytes.substr(whole)) + '\x80';
  last.resize((last.size() + 8 <= block_size ? block_size : 2 * block_size) - 8);
  for (int shift = 56; shift >= 0; shift -= 8) {
    last += static_cast<char>(std::uint64_t{bytes.size()} * 8 >> shift);
  }
  std::array<word, 8> state = constants.start;
  for (const std::string_view part : {bytes.substr(0, whole), std::string_view(last)}) {
    for (std::size_t at = 0; at < part.size(); at += block_size) {
      mix_block(state, &part[at], constants.rounds);
    }
  }
  std::string digits;
  for (const word value : state) {
    for (int shift = 28; shift >= 0; shift -= 4) {
      digits += "0123456789abcdef"[value >> shift & 15U];
    }
  }
  return digits;
}

}  // namespace smfit::util
