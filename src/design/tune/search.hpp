// Minimises a function over the unit cube.
#pragma once

#include <map>
#include <string>

#include "design/tune/method.hpp"

namespace dfgm::design::search {

const std::map<std::string, Method*>& methods();

/// A score for each point. One that is not finite is worse than any other.
using Objective = std::function<Vector(const std::vector<Vector>& points)>;

/// Scores exactly `budget` points, and returns the earliest of the best. Its score is `failed` if
/// there was no finite one.
Trial minimise(const std::string& method, std::size_t dimensions, std::size_t budget,
               std::uint64_t seed, const Objective& objective);

}  // namespace dfgm::design::search
