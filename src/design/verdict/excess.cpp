#include "design/verdict/excess.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "design/loops/watched.hpp"
#include "mpc/bounds.hpp"
#include "mpc/linalg.hpp"
#include "mpc/units.hpp"
#include "qp/floating_point.hpp"

namespace dfgm::design {
namespace {

/// A row's value at each step.
Vector watched_series(const Draws& draws, const sim::Trace& trace, std::size_t row) {
  const Testbed& testbed = draws.testbed();
  const Model& model = draws.design().model;
  const std::size_t p = testbed.outputs();
  const std::size_t m = testbed.inputs();
  Vector signals(p + 2 * m);
  std::ranges::copy(testbed.initial_input, &signals[p]);
  Vector values;
  for (std::size_t k = 0; k < trace.y.rows(); ++k) {
    for (std::size_t i = 0; i < p; ++i) signals[i] = mpc::scaled(model.outputs, i, trace.y(k, i));
    for (std::size_t j = 0; j < m; ++j) {
      const double u = mpc::scaled(model.inputs, j, trace.u(k, j));
      signals[p + m + j] = u - std::exchange(signals[p + j], u);
    }
    values.push_back(watched_value(testbed.watched, row, signals,
                                   trace.x.empty() ? std::span<const double>() : trace.x.row(k)));
  }
  return values;
}

/// The largest scaled deviation in each column.
Vector peaks_of(const Matrix& series, const Signals& signals) {
  Vector peaks(series.cols());
  for (std::size_t k = 0; k < series.rows(); ++k) {
    for (std::size_t i = 0; i < peaks.size(); ++i) {
      peaks[i] = std::max(peaks[i], std::abs(mpc::scaled(signals, i, series(k, i))));
    }
  }
  return peaks;
}

/// A size for a row that rests on its bound, and whose range is thus only rounding: what the
/// references ask of it, or a thousandth of what the inputs do to it in a few steps.
double pressure_on(const Draws& draws, const sim::Trace& trace, std::size_t row) {
  const Testbed& testbed = draws.testbed();
  const Model& model = draws.design().model;
  const mpc::Index n = eigen_index(testbed.states());
  const mpc::Index m = eigen_index(testbed.inputs());
  const mpc::MatrixXd gain = view(testbed.watched.gain).row(eigen_index(row));
  const mpc::MatrixXd of_outputs = gain.leftCols(eigen_index(testbed.outputs()));
  mpc::MatrixXd of_state = mpc::times(of_outputs, view(testbed.output).leftCols(n));
  if (!testbed.watched.state_gain.empty())
    of_state += view(testbed.watched.state_gain.row(row)).transpose();
  mpc::MatrixXd of_inputs =
      gain.rightCols(m).cwiseAbs() + gain.middleCols(of_outputs.cols(), m).cwiseAbs();
  for (int step = 0; step < 5; ++step) {
    const mpc::MatrixXd next = mpc::times(of_state, view(testbed.advance));
    of_inputs += next.middleCols(n, m).cwiseAbs();
    of_state = next.leftCols(n);
  }
  return of_outputs.row(0).cwiseAbs().dot(view(peaks_of(trace.reference, model.outputs))) +
         1e-3 * of_inputs.row(0).dot(view(peaks_of(trace.u, model.inputs)));
}

}  // namespace

std::vector<Excess> excesses_of(const Draws& draws, const sim::Trace& trace) {
  const Watched& watched = draws.testbed().watched;
  std::vector<Excess> found;
  for (std::size_t row = 0; row < draws.limits().size(); ++row) {
    const WatchedLimit& limit = draws.limits()[row];
    const Vector values = watched_series(draws, trace, row);
    const auto [least, most] = std::ranges::minmax_element(values);
    const double below = watched.min[row] - *least;
    const double above = *most - watched.max[row];
    const double amount = std::max(below, above) * limit.size;
    if (!(amount > 0)) continue;
    const double range = limit.size * std::max(std::max(*most, 0.0) - std::min(*least, 0.0),
                                               pressure_on(draws, trace, row));
    const double size = limit_size(mpc::limit_of(draws.design().limits, limit.group), limit.signal,
                                   limit.usual, range)
                            .value_or(range);
    if (!(amount > violation_tolerance * size)) continue;
    const auto step = static_cast<std::size_t>((below > above ? least : most) - values.begin());
    found.push_back({row, step, amount, amount / size});
  }
  std::ranges::stable_sort(found, std::greater{}, &Excess::share);
  return found;
}

double excursion_of(const Draws& draws, const sim::Trace& trace) {
  const Testbed& testbed = draws.testbed();
  const Signals& outputs = draws.design().model.outputs;
  if (!view(trace.y).allFinite()) return qp::infinity;
  const Vector peaks = peaks_of(trace.y, outputs);
  Vector sizes = draws.sizes().demand;
  double furthest = 0;
  for (std::size_t i = 0; i < peaks.size(); ++i) {
    const auto room = limit_size(draws.design().limits.output, i, outputs.operating_point[i], 0);
    sizes[i] = std::max(sizes[i], room.value_or(0) / outputs.scale[i]);
    if (sizes[i] > 0) furthest = std::max(furthest, peaks[i] / sizes[i]);
  }
  const double usual = weighted_size(testbed, sizes);
  return usual > 0 ? weighted_size(testbed, peaks) / usual : furthest;
}

}  // namespace dfgm::design
