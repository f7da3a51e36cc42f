// dfgm iter
#pragma once

#include "command.hpp"
#include "tokamak/study.hpp"

namespace dfgm::cli {

struct ScenarioRun {
  tokamak::Case scenario;
  tokamak::Run loop;
};

struct IterRun {
  tokamak::Options options;
  tokamak::Study study;
  std::vector<ScenarioRun> scenarios{};  ///< at least one
};

/// Such as "ITER, derated, hard current limits".
Content machine_field(const IterRun& iter);
/// The figures of a scenario's row in the table.
Json figures_of(const ScenarioRun& each);
/// `whole` has the steps of one scenario after those of another.
report::Page iter_page(const IterRun& iter, const report::Run& whole, bool with_charts);
/// The coils, the vessel and the plasma, with the boundary where the gap error peaks.
Content cross_section(const tokamak::CrossSection& section, const ScenarioRun& shown);

/// The study of --paper, on the runs that `make_runs` gives with their problems recorded.
bool repeat_paper(const Command& command, const std::function<IterRun()>& make_runs);

}  // namespace dfgm::cli
