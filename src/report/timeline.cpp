#include <fmt/core.h>

#include <algorithm>

#include "report/axis.hpp"
#include "report/chart.hpp"
#include "report/numbers.hpp"

namespace dfgm::report {
namespace {

constexpr std::size_t most_places = 400;
constexpr std::size_t most_named = 8;

std::vector<Mark> places_of(const std::vector<Mark>& marks) {
  std::vector<Mark> places(std::min(marks.size(), most_places));
  for (std::size_t k = 0; k < marks.size(); ++k) {
    Mark& place = places[k * places.size() / marks.size()];
    place = std::max(place, marks[k]);
  }
  return places;
}

std::string runs_of(const std::vector<Mark>& places, Mark mark) {
  std::string outline;
  for (auto first = std::ranges::find(places, mark); first != places.end();) {
    const auto end =
        std::find_if(first, places.end(), [mark](Mark other) { return other != mark; });
    outline += fmt::format("M{0} 0h{1}v1h-{1}z", first - places.begin(), end - first);
    first = std::find(end, places.end(), mark);
  }
  return outline;
}

std::string strip_of(const Track& track) {
  const std::vector<Mark> places = places_of(track.marks);
  return fmt::format("<svg viewBox='0 0 {} 1' preserveAspectRatio='none'>{}{}{}</svg>",
                     places.size(), svg_path("solid faint", runs_of(places, Mark::faint)),
                     svg_path("solid c0", runs_of(places, Mark::strong)),
                     svg_path("solid alarm", runs_of(places, Mark::alarm)));
}

Content row_of(const Track& track) {
  const auto is_marked = [](Mark mark) { return mark != Mark::none; };
  const auto count = static_cast<std::size_t>(std::ranges::count_if(track.marks, is_marked));
  const auto first = std::ranges::find_if(track.marks, is_marked) - track.marks.begin();
  return {fmt::format("<tr><td title='{0}'>{0}</td><td "
                      "class='strip'>{1}</td><td>{2}</td><td>{3}</td><td>{4}</td></tr>\n",
                      escaped(track.name), strip_of(track), count,
                      percent(count, track.marks.size()), first),
          field("", fmt::format("  {}: {}", track.name, counted(count, "step"))).text};
}

std::string ruler_to(double end) {
  std::string labels;
  for (const Tick& tick : time_ticks(end, 7)) {
    labels += fmt::format("<text x='{:.1f}%' y='12'>{}</text>", 100 * tick.value / end, tick.label);
  }
  return "<svg>" + labels + "</svg>";
}

}  // namespace

Content timeline(std::string_view caption, const std::vector<Track>& tracks, double sample_time) {
  if (tracks.empty() || tracks.front().marks.empty()) return {};
  Content rows;
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    const Content row = row_of(tracks[i]);
    rows += {row.markup, i < most_named ? row.text : ""};
  }
  if (tracks.size() > most_named)
    rows.text += field("", fmt::format("  and {} more", tracks.size() - most_named)).text;
  return {
      fmt::format(
          "<div class='card timeline'><table><tr><th>{}</th><th class='strip'>{}</th><th>Steps</th>"
          "<th>Share</th><th>First step</th></tr>\n{}</table></div>\n",
          escaped(caption),
          ruler_to(static_cast<double>(tracks.front().marks.size()) * sample_time), rows.markup),
      rows.text};
}

}  // namespace dfgm::report
