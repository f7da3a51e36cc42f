#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "design/loops/draws.hpp"
#include "design/loops/outcome.hpp"

namespace dfgm::design {

/// All that decides the runs of a campaign.
struct Identity {
  std::uint64_t spec = 0;  ///< a hash of its values
  std::uint64_t seed = 0;
  std::string solver{};  ///< the settings, in words

  bool operator==(const Identity&) const = default;
};

/// Consecutive runs of a campaign, or all of them.
struct Shard {
  Identity identity{};
  std::size_t first = 0;
  std::vector<RunSummary> runs{};
  Envelopes envelopes{};

  [[nodiscard]] std::size_t end() const noexcept { return first + runs.size(); }
  /// Throws `Error`, and changes nothing, unless `next` is of the same campaign and starts at
  /// `end()`. How a campaign was cut into shards leaves no trace in the result.
  void append(const Shard& next);

  bool operator==(const Shard&) const = default;
};

/// The same bytes on any machine. `decode_shard` throws `Error` on any others.
std::string encode_shard(const Shard& shard);
Shard decode_shard(std::string_view bytes);
/// Throws `Error` unless a shard of a known version can start with these 64 or more bytes.
void check_shard_heading(std::string_view start);

/// 64-bit FNV-1a.
std::uint64_t hash_of(std::string_view bytes) noexcept;

/// A hash of the specification's keys and values, so comments, layout and the place of the arrays
/// do not matter. Checkpoints store it: it must never change for a specification that could be
/// given before.
std::uint64_t fingerprint_of(Specification spec);

}  // namespace dfgm::design
