// Random numbers as a pure function of their place, so that any thread or device can make any one.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace dfgm::sim {

using Words = std::array<std::uint32_t, 4>;

/// Philox4x32-10 of Salmon, Moraes, Dror and Shaw (2011). The key is the seed's two halves.
constexpr Words philox(Words counter, std::uint64_t seed) noexcept {
  auto low_key = static_cast<std::uint32_t>(seed);
  auto high_key = static_cast<std::uint32_t>(seed >> 32);
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * counter[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter[2];
    counter = {static_cast<std::uint32_t>(second >> 32) ^ counter[1] ^ low_key,
               static_cast<std::uint32_t>(second),
               static_cast<std::uint32_t>(first >> 32) ^ counter[3] ^ high_key,
               static_cast<std::uint32_t>(first)};
    low_key += 0x9E3779B9;
    high_key += 0xBB67AE85;
  }
  return counter;
}

/// Strictly between 0 and 1, and exact in float32.
constexpr double uniform_of(std::uint32_t word) noexcept {
  return (static_cast<double>(word >> 9) + 0.5) / (1 << 23);
}

/// The last word of a counter, which is (run, step or change, entry, stream). A new kind of draw
/// gets a new number, so that the others stay as they are.
enum class Stream : std::uint32_t {
  measurement_noise,
  process_noise,
  amplitude,
  initial_state,
  input_gain,
  output_gain,
  input_lag,
  onset,
  level
};

struct RandomGenerator {
  std::uint64_t seed = 0;
  std::uint32_t run = 0;

  [[nodiscard]] Words words(Stream stream, std::size_t step, std::size_t entry) const noexcept {
    return philox({run, static_cast<std::uint32_t>(step), static_cast<std::uint32_t>(entry),
                   static_cast<std::uint32_t>(stream)},
                  seed);
  }
  [[nodiscard]] double uniform(Stream stream, std::size_t step, std::size_t entry) const noexcept {
    return uniform_of(words(stream, step, entry)[0]);
  }
  /// Box and Muller's, from the first two words. It stays within 5.8.
  [[nodiscard]] double normal(Stream stream, std::size_t step, std::size_t entry) const noexcept {
    const Words drawn = words(stream, step, entry);
    return std::sqrt(-2 * std::log(uniform_of(drawn[0]))) *
           std::cos(2 * std::numbers::pi * uniform_of(drawn[1]));
  }
};

}  // namespace dfgm::sim
