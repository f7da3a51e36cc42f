#include "mpc/predictor.hpp"

#include <fmt/core.h>

#include "mpc/field_error.hpp"

namespace dfgm::mpc {
namespace {

Sampled in_scaled_signals(Sampled s, const Model& model) {
  const VectorXd u = view(model.inputs.scale);
  const VectorXd v = view(model.disturbances.scale);
  const VectorXd per_y = view(model.outputs.scale).cwiseInverse();
  for (MatrixXd* matrix : {&s.B, &s.B_late, &s.D, &s.D_late}) *matrix = *matrix * u.asDiagonal();
  for (MatrixXd* matrix : {&s.E, &s.F}) *matrix = *matrix * v.asDiagonal();
  for (MatrixXd* matrix : {&s.C, &s.D, &s.D_late, &s.F}) *matrix = per_y.asDiagonal() * *matrix;
  return s;
}

/// Balances the signals at their typical sizes. The offset counts as one more disturbance.
Coordinates reduce(Sampled& s, std::size_t order, const Gauge& gauge, const Sizes& sizes,
                   GivenScales given, bool as_released) {
  const MatrixXd others = s.offset.isZero(0) ? s.E : beside(s.E, s.offset);
  const MatrixXd direct = beside(s.F, zeros(s.F.rows(), others.cols() - s.F.cols()));
  VectorXd other_sizes = matching_sizes(gauge.gains(others, direct), sizes.output);
  if (given.disturbances) other_sizes.head(s.E.cols()).setOnes();
  Coordinates projection = balanced_truncation(
      s.A, beside((s.B + s.B_late) * sizes.input.asDiagonal(), others * other_sizes.asDiagonal()),
      sizes.output.cwiseInverse().asDiagonal() * s.C, eigen_index(order), as_released);
  if (projection.left.rows() == 0) {
    throw FieldError("model.reduce_to", "leaves no state: none links an input to an output");
  }
  for (MatrixXd* matrix : {&s.A, &s.B, &s.B_late, &s.E, &s.offset}) {
    *matrix = times(projection.left, *matrix);
  }
  for (MatrixXd* matrix : {&s.A, &s.C}) *matrix = times(*matrix, projection.right);
  return projection;
}

/// A place where a disturbance can enter, as columns of Bd, Cd and Ud.
struct Entry {
  MatrixXd B, C, U;
  double default_drift;
};

void add_disturbance(Predictor& predictor, const Entry& entry, double drift) {
  predictor.Bd = beside(predictor.Bd, entry.B);
  predictor.Cd = beside(predictor.Cd, entry.C);
  predictor.Ud = beside(predictor.Ud, entry.U);
  predictor.drift = above(predictor.drift, MatrixXd::Constant(1, 1, drift));
}

/// An output's own, then an input's.
std::vector<Entry> all_entries(const Predictor& predictor, const MatrixXd& D_at_once) {
  const Index inputs = predictor.B.cols();
  const Index outputs = predictor.C.rows();
  std::vector<Entry> entries;
  entries.reserve(static_cast<std::size_t>(outputs + inputs));
  for (Index i = 0; i < outputs; ++i) {
    entries.push_back({zeros(predictor.A.rows(), 1), identity(outputs).col(i), zeros(inputs, 1),
                       predictor.noise.measurement(i)});
  }
  for (Index j = 0; j < inputs; ++j) {
    entries.push_back({predictor.B_at_once.col(j), D_at_once.col(j), identity(inputs).col(j),
                       predictor.noise.input(j)});
  }
  return entries;
}

/// Disturbances are detectable while [A − I, Bd; C, Cd] has independent columns.
void add_detectable_disturbances(Predictor& predictor, const std::vector<Entry>& entries,
                                 const VectorXd& weights) {
  MatrixXd columns =
      weights.asDiagonal() * above(predictor.A - identity(predictor.A.rows()), predictor.C);
  for (Index j = 0; j < columns.cols(); ++j) columns.col(j).normalize();
  const Svd parts = svd(columns);
  MatrixXd basis = parts.U.leftCols(parts.rank(1e-10));
  for (const Entry& entry : entries) {
    MatrixXd rest = (weights.asDiagonal() * above(entry.B, entry.C)).normalized();
    for (int pass = 0; pass < 2; ++pass) rest -= times(basis, inner(basis, rest));
    if (rest.norm() < 1e-6 || predictor.Bd.cols() == predictor.C.rows()) continue;
    basis = beside(basis, rest.normalized());
    add_disturbance(predictor, entry, entry.default_drift);
  }
}

void add_disturbances(Predictor& predictor, const Design& design, const MatrixXd& D_at_once,
                      const VectorXd& weights) {
  const Estimator& estimator = *design.estimator;
  const std::vector<Entry> entries = all_entries(predictor, D_at_once);
  if (estimator.input_disturbance.empty() && estimator.output_disturbance.empty()) {
    add_detectable_disturbances(predictor, entries, weights);
    return;
  }
  const auto add_listed = [&](const Vector& drifts, const Signals& signals, std::size_t first) {
    for (std::size_t i = 0; i < drifts.size(); ++i) {
      if (drifts[i] > 0)
        add_disturbance(predictor, entries[first + i], drifts[i] / signals.scale[i]);
    }
  };
  add_listed(estimator.input_disturbance, design.model.inputs, design.model.C.rows());
  add_listed(estimator.output_disturbance, design.model.outputs, 0);
}

/// A constant that no input moves, such as gravity, is harmless; growth is not.
void check_unstable_modes(const Design& design, const Predictor& p) {
  const MatrixXd B = p.B * p.sizes.input.asDiagonal();
  std::optional<std::complex<double>> mode = unreachable_mode(p.A, B, 1 + circle_margin);
  if (!mode) {
    mode = faint_mode(p.A, B, p.sizes.sight, 1 + circle_margin);
    if (!mode) return;
    // The model's own numbers tell on which side the round-off is.
    const VectorXd reach = visibility(p.A.transpose(), B.transpose());
    if (!((reach.array() > 0) && (reach.array() < 1e-11 * reach.maxCoeff())).any()) {
      if (!design.estimator) return;
      throw FieldError("estimator",
                       fmt::format("is not detectable: the outputs do not show the mode at {}",
                                   describe_mode(*mode)));
    }
  }
  throw FieldError("model",
                   fmt::format("is not stabilisable: no input reaches its unstable mode at {}",
                               describe_mode(*mode)));
}

}  // namespace

Predictor make_predictor(const Design& design, GivenScales given, bool as_released) {
  Sampled sampled = in_scaled_signals(sample(design.model, as_released), design.model);
  Predictor predictor;
  predictor.unreduced = sampled;
  predictor.window = response_window(design, sampled, given);
  const Gauge gauge(design, sampled, given, predictor.window);
  Sizes& sizes = predictor.sizes = gauge.sizes(VectorXd::Zero(sampled.B.cols()));
  if (design.estimator) predictor.noise = noise_levels(design, gauge);
  predictor.projection = design.reduce_to
                             ? reduce(sampled, *design.reduce_to, gauge, sizes, given, as_released)
                             : Coordinates{identity(sampled.A.rows()), identity(sampled.A.rows())};
  static_cast<Delayed&>(predictor) = with_delay_line(sampled);
  sizes.sight = visibility(predictor.A, sizes.output.cwiseInverse().asDiagonal() * predictor.C);
  check_unstable_modes(design, predictor);
  const Index inputs = predictor.B.cols();
  predictor.B_at_once =
      above(sampled.B + sampled.B_late, zeros(eigen_index(predictor.past.size()), inputs));
  predictor.Bd = zeros(predictor.A.rows(), 0);
  predictor.Cd = zeros(predictor.C.rows(), 0);
  predictor.Ud = zeros(inputs, 0);
  VectorXd weights = above(sizes.sight, sizes.output.cwiseInverse());
  if (as_released) weights.setOnes();
  if (design.estimator) add_disturbances(predictor, design, sampled.D + sampled.D_late, weights);
  return predictor;
}

System with_disturbance_states(const Predictor& p) {
  const Index count = p.Bd.cols();
  return {.A = above(beside(p.A, p.Bd), beside(zeros(count, p.A.cols()), identity(count))),
          .B = above(p.B, zeros(count, p.B.cols())),
          .C = beside(p.C, p.Cd),
          .D = p.D,
          .E = above(p.E, zeros(count, p.E.cols())),
          .F = p.F,
          .offset = above(p.offset, zeros(count, 1))};
}

}  // namespace dfgm::mpc
