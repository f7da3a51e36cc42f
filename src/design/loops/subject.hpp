#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "dfgm/design.hpp"
#include "mpc/blueprint.hpp"
#include "sim/closed_loop.hpp"
#include "sim/variation.hpp"

namespace dfgm::design {

/// Gets the share of the work that is done, on the caller's thread. It may throw to stop the work.
using Progress = std::function<void(double)>;

/// What the design tools work on: a controller file's contents.
struct Subject {
  Design design{};                               ///< not completed
  sim::Scenario scenario{};                      ///< 0 steps: there is none
  std::optional<sim::Variation> variation{};     ///< unset: chosen from the model and the limits
  std::vector<std::filesystem::path> sources{};  ///< the files that it was read from
};

struct BuiltSubject {
  Subject subject;
  std::shared_ptr<const mpc::Blueprint> blueprint;  ///< of `subject.design`
};

/// Throws `Error` with the file and line, also for faults that show only in building the
/// controller or the plant.
Subject load_subject(const std::filesystem::path& path);
/// The same with the controller that was built, which for a large model takes most of the time.
BuiltSubject load_built_subject(const std::filesystem::path& path);
/// `load_subject` without the file's learned start, which then need not fit the controller.
Subject load_unlearned_subject(const std::filesystem::path& path);

/// See `io::save_controller_file`.
void save_subject(const std::filesystem::path& path, const Subject& subject);

}  // namespace dfgm::design
