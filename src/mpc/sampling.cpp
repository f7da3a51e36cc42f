#include "mpc/sampling.hpp"

#include <cmath>

#include "mpc/field_error.hpp"

namespace dfgm::mpc {
namespace {

/// [e^{At}  ∫₀ᵗ e^{As} ds · B], the top of the exponential of [A B; 0 0]·t.
MatrixXd hold(const MatrixXd& A, const MatrixXd& B, double time, bool as_released = false) {
  // Columns of B no longer than 1/t, so that their units do not force needless squarings.
  const VectorXd size = (B.colwise().norm().transpose() * time).cwiseMax(1.0);
  const MatrixXd top = beside(A, B * size.cwiseInverse().asDiagonal()) * time;
  MatrixXd result = exponential(above(top, zeros(B.cols(), top.cols())), as_released ? INFINITY : 1)
                        .topRows(A.rows());
  result.rightCols(B.cols()) = result.rightCols(B.cols()) * size.asDiagonal();
  if (!result.allFinite()) throw FieldError("model.A", "overflows within one sample time");
  return result;
}

}  // namespace

Sampled sample(const Model& model, bool as_released) {
  Sampled sampled{
      {view(model.A), view(model.B), view(model.C), view(model.D), view(model.E), view(model.F)},
      zeros(eigen_index(model.B.rows()), eigen_index(model.B.cols())),
      zeros(eigen_index(model.D.rows()), eigen_index(model.D.cols())),
      {}};
  sampled.offset = zeros(sampled.A.rows(), 1);
  if (!model.offset.empty()) sampled.offset = view(model.offset);
  const MatrixXd A = sampled.A;
  const MatrixXd B = sampled.B;
  if (model.continuous) {
    const MatrixXd held = hold(A, beside(B, sampled.E), model.sample_time, as_released);
    sampled.A = held.leftCols(A.cols());
    sampled.B = held.middleCols(A.cols(), B.cols());
    sampled.E = held.rightCols(sampled.E.cols());
    if (!model.offset.empty()) {
      sampled.offset = hold(A, sampled.offset, model.sample_time).rightCols(1);
    }
  }
  for (Index j = 0; j < B.cols(); ++j) {
    const double samples = model.input_delay[static_cast<std::size_t>(j)] / model.sample_time;
    const double whole = std::floor(samples * (1 + 2e-9));
    sampled.delay.push_back(static_cast<std::size_t>(whole));
    if (samples - whole <= 2e-9 * samples) continue;
    // The newer input acts over the end of the sample, and the older one over the rest.
    const VectorXd newer =
        hold(A, B.col(j), (1 - (samples - whole)) * model.sample_time).rightCols(1);
    sampled.B_late.col(j) = sampled.B.col(j) - newer;
    sampled.B.col(j) = newer;
    sampled.D_late.col(j).swap(sampled.D.col(j));
  }
  return sampled;
}

Delayed with_delay_line(const Sampled& sampled) {
  Delayed delayed;
  for (std::size_t input = 0; input < sampled.delay.size(); ++input) {
    const Index j = eigen_index(input);
    const bool late = !sampled.B_late.col(j).isZero(0) || !sampled.D_late.col(j).isZero(0);
    for (std::size_t age = 1; age <= sampled.delay[input] + (late ? 1 : 0); ++age) {
      delayed.past.push_back({input, age});
    }
  }
  const Index own = sampled.A.rows();
  const Index added = eigen_index(delayed.past.size());
  delayed.A = above(beside(sampled.A, zeros(own, added)), zeros(added, own + added));
  delayed.B = above(sampled.B, zeros(added, sampled.B.cols()));
  delayed.C = beside(sampled.C, zeros(sampled.C.rows(), added));
  delayed.D = sampled.D;
  delayed.E = above(sampled.E, zeros(added, sampled.E.cols()));
  delayed.F = sampled.F;
  delayed.offset = above(sampled.offset, zeros(added, 1));

  Index state = own;
  for (const auto& [input, age] : delayed.past) {
    const Index j = eigen_index(input);
    (age == 1 ? delayed.B(state, j) : delayed.A(state, state - 1)) = 1;
    if (age == sampled.delay[input]) {
      delayed.A.col(state).head(own).swap(delayed.B.col(j).head(own));
      delayed.C.col(state).swap(delayed.D.col(j));
    } else if (age > sampled.delay[input]) {
      delayed.A.col(state).head(own) = sampled.B_late.col(j);
      delayed.C.col(state) = sampled.D_late.col(j);
    }
    ++state;
  }
  return delayed;
}

Delayed sample_plant(const Model& plant) {
  try {
    return with_delay_line(sample(plant));
  } catch (const FieldError& error) {
    throw FieldError("plant", std::string("cannot be sampled (") + error.what() + ")");
  }
}

}  // namespace dfgm::mpc
