#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/numbers.hpp"
#include "report/report.hpp"

namespace dfgm::report {
namespace {

struct LimitedSignal {
  std::size_t nearest_step = SIZE_MAX;  // of its rows
  std::vector<Mark> marks{};            // empty until one of them binds
};

template <class Predicate>
void add_track(std::vector<Track>& tracks, const Run& run, std::string_view name, Mark mark,
               const Predicate& applies) {
  if (std::ranges::none_of(run.trace.steps, applies)) return;
  Track& track = tracks.emplace_back(Track{std::string(name)});
  for (const Step& step : run.trace.steps) track.marks.push_back(applies(step) ? mark : Mark::none);
}

}  // namespace

Content active_limits(const Run& run) {
  const std::vector<mpc::Row>& rows = run.blueprint->condensed.rows;
  std::map<std::pair<std::size_t, std::size_t>, LimitedSignal> signals;
  std::vector<LimitedSignal*> signal_of_row;
  for (const mpc::Row& row : rows) {
    LimitedSignal* signal = signal_of_row.emplace_back(&signals[{row.group, row.signal}]);
    signal->nearest_step = std::min(signal->nearest_step, row.step);
  }
  const auto& active = run.trace.active_rows;
  std::size_t limited = 0;
  std::size_t most = 0;
  for (std::size_t k = 0; k < active.size(); ++k) {
    limited += active[k].empty() ? 0 : 1;
    most = std::max(most, active[k].size());
    for (const std::uint32_t i : active[k]) {
      LimitedSignal& signal = *signal_of_row[i];
      signal.marks.resize(active.size());
      const Mark mark = rows[i].step == signal.nearest_step ? Mark::strong : Mark::faint;
      signal.marks[k] = std::max(signal.marks[k], mark);
    }
  }
  std::vector<Track> tracks;
  for (auto& [key, signal] : signals) {
    if (signal.marks.empty()) continue;
    tracks.push_back({signal_name(run.design(), key.first, key.second), std::move(signal.marks)});
  }
  if (tracks.empty()) return field("limits", "none binds");
  std::ranges::stable_sort(
      tracks, {}, [](const Track& track) { return std::ranges::count(track.marks, Mark::none); });
  return field("limits",
               fmt::format("{} of steps are at a limit somewhere in their plan, up to {} at once",
                           percent(limited, active.size()), counted(most, "row"))) +
         timeline("Limit on", tracks, run.design().model.sample_time) +
         legend_key("binds at its nearest step", "c0") +
         legend_key("binds only further ahead in the plan", "faint");
}

Content troubled_steps(const Run& run) {
  std::vector<Track> tracks;
  for (const Status status : {Status::budget_spent, Status::infeasible, Status::unbounded,
                              Status::invalid_input, Status::device_error}) {
    const Mark mark = is_troubled({.status = status}, run.settings) ? Mark::alarm : Mark::faint;
    add_track(tracks, run, to_string(status), mark,
              [status](const Step& step) { return step.status == status; });
  }
  add_track(tracks, run, "fallback move", Mark::alarm,
            [](const Step& step) { return step.fallback; });
  add_track(tracks, run, "rate limit gave way", Mark::alarm,
            [](const Step& step) { return step.rate_relaxed; });
  return {timeline("Outcome", tracks, run.design().model.sample_time).markup};
}

}  // namespace dfgm::report
