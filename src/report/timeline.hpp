#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/content.hpp"

namespace dfgm::report {

/// Where steps share a place in the picture, the later kind shows.
enum class Mark : unsigned char { none, faint, strong, alarm };

struct Track {
  std::string name{};
  std::vector<Mark> marks{};  ///< one a step
};

/// A table with a row a track: when it is marked, how often, and at which step first. Even one step
/// in a million shows. The tracks are equally long. A terminal gets the counts of the first few.
Content timeline(std::string_view caption, const std::vector<Track>& tracks, double sample_time);

}  // namespace dfgm::report
