#include "tokamak/full_plant.hpp"

#include <algorithm>

#include "mpc/complete.hpp"
#include "qp/simd.hpp"
#include "tokamak/open_loop.hpp"
#include "tokamak/shape_control.hpp"

namespace dfgm::tokamak {
namespace {

/// The sizes of r and f.
constexpr Index reading_size = 2;
constexpr Index forcing_size = 3;
/// A gap can close and open again between two samples.
constexpr Index looks_a_sample = 10;

mpc::System held_for(const mpc::System& system, double time) {
  return mpc::sample(mpc::completed(Model{.A = to_matrix(system.A),
                                          .B = to_matrix(system.B),
                                          .C = to_matrix(system.C),
                                          .E = to_matrix(system.E),
                                          .sample_time = time,
                                          .continuous = true},
                                    "plant"));
}

/// `Lifted::gaps`. The last columns of `next` are what the last few f do to x, at any short step.
MatrixXd gaps_within(const MatrixXd& of_state, const MatrixXd& next, const MatrixXd& held,
                     Index stride) {
  const Index count = of_state.rows();
  const Index start = held.rows();
  const Index N = (next.cols() - start) / forcing_size;
  const MatrixXd of_forcing = times(of_state, next.rightCols(forcing_size * N));
  MatrixXd of_start = beside(of_state, zeros(count, start - of_state.cols()));
  MatrixXd gaps = zeros(count * ((N + stride - 1) / stride), next.cols());
  for (Index j = 0; j < N; ++j, of_start = times(of_start, held)) {
    if (j % stride != 0) continue;
    gaps.block(count * (j / stride), 0, count, start + forcing_size * j) =
        beside(of_start, of_forcing.rightCols(forcing_size * j));
  }
  return gaps;
}

VectorXd product(const qp::PanelMatrix& M, const VectorXd& x) {
  auto padded = qp::padded_vector(M.rows());
  qp::simd::multiply(M, x.data(), 1, nullptr, padded.data());
  return Eigen::Map<const VectorXd>(padded.data(), eigen_index(M.rows()));
}

}  // namespace

Lifted lift(const OpenLoop& plant, const Machine& machine) {
  const mpc::System system = with_supplies(plant, machine);
  const mpc::System step = held_for(system, machine.stabilisation.step);
  const mpc::System sample = held_for(system, machine.tuning.sample_time);
  const Index N = std::lround(machine.tuning.sample_time / machine.stabilisation.step);
  const Index n = system.A.rows();
  const Index circuits = plant.circuits();
  const MatrixXd read = system.C.middleRows(plant.vs_current_row(), reading_size);
  // (x, u)⁺ from (x, u)
  const MatrixXd held = above(beside(step.A, step.B.leftCols(circuits)),
                              beside(zeros(circuits, n), identity(circuits)));
  MatrixXd readings = zeros(reading_size * N, n + circuits);
  MatrixXd echoes = zeros(reading_size * N, forcing_size);
  MatrixXd next = beside(beside(sample.A, sample.B.leftCols(circuits)), zeros(n, forcing_size * N));
  MatrixXd reading = beside(read, zeros(reading_size, circuits));
  MatrixXd forced = beside(step.B.col(circuits), step.E);
  for (Index j = 0; j < N; ++j) {
    readings.middleRows(reading_size * j, reading_size) = reading;
    echoes.middleRows(reading_size * j, reading_size) = times(read, forced);
    next.middleCols(n + circuits + forcing_size * (N - 1 - j), forcing_size) = forced;
    reading = times(reading, held);
    forced = times(step.A, forced);
  }
  const Index stride = (N + looks_a_sample - 1) / looks_a_sample;
  const MatrixXd gaps = gaps_within(system.C.bottomRows(plant.gap_count()), next, held, stride);
  return {.readings = qp::PanelMatrix(to_matrix(readings)),
          .echoes = std::move(echoes),
          .next = qp::PanelMatrix(to_matrix(next)),
          .gaps = qp::PanelMatrix(to_matrix(gaps)),
          .stride = stride,
          .C = system.C};
}

// Holding a command for a step delays it by half of one, so the delay is rounded down.
FullPlant::FullPlant(const Machine& machine, const Moment& moment, const OpenLoop& plant,
                     const Lifted& lifted, Vector widths, Sensors sensors, Event event)
    : loop_(machine.stabilisation),
      moment_(moment),
      plant_(plant),
      lifted_(lifted),
      widths_(std::move(widths)),
      sensors_(std::move(sensors)),
      event_(std::move(event)),
      x_(VectorXd::Zero(lifted.C.cols())),
      commands_(static_cast<std::size_t>(loop_.delay / loop_.step + 1e-9)) {
  if (event_.displacement != 0)
    x_.head(plant.A.rows()) = displaced_state(plant, event_.displacement);
  observe();
  last_height_ = y_(plant.height_row());
}

void FullPlant::advance(std::span<const double> input) {
  history_.insert(history_.end(), y_.data(), y_.data() + y_.size());
  const VectorXd start = above(x_, volts_per_input * view(input));
  const Eigen::Matrix2d direct = plant_.F.middleRows(plant_.vs_current_row(), reading_size);
  VectorXd readings = product(lifted_.readings, start);
  VectorXd causes = above(start, zeros(eigen_index(lifted_.next.cols()) - start.size(), 1));
  for (Index j = 0; reading_size * j < readings.size(); ++j, ++short_steps_) {
    const Eigen::Vector2d w = disturbance();
    const Eigen::Vector2d r = readings.segment<reading_size>(reading_size * j) + direct * w;
    const Eigen::Vector3d f(stabilising_voltage(r(0), r(1)), w(0), w(1));
    causes.segment<forcing_size>(start.size() + forcing_size * j) = f;
    const Index later = readings.size() - reading_size * (j + 1);
    for (Index k = 0; k < forcing_size; ++k) {
      if (f(k) != 0) readings.tail(later) += f(k) * lifted_.echoes.col(k).head(later);
    }
  }
  if (!widths_.empty()) note_gaps(causes);
  x_ = product(lifted_.next, causes);
  observe();
}

void FullPlant::note_gaps(const VectorXd& causes) {
  const Index count = plant_.gap_count();
  const Index first_w = x_.size() + plant_.circuits() + 1;
  const Index N = lifted_.echoes.rows() / reading_size;
  const VectorXd gaps = product(lifted_.gaps, causes);
  const double now = static_cast<double>(short_steps_ - N) * loop_.step;
  for (Index look = 0; count * look < gaps.size(); ++look) {
    const Index j = look * lifted_.stride;
    const Eigen::Vector2d w = causes.segment<2>(first_w + forcing_size * j);
    for (Index i = 0; i < count; ++i) {
      const double gap =
          widths_[i] + gaps(count * look + i) + plant_.F.bottomRows(count).row(i).dot(w);
      if (gap <= 0 && narrowest_gap_ > 0) contact_time_ = now + static_cast<double>(j) * loop_.step;
      narrowest_gap_ = std::min(narrowest_gap_, gap);
    }
  }
}

MatrixXd FullPlant::history() const {
  return Eigen::Map<const RowMajorMatrix>(history_.data(), eigen_index(history_.size()) / y_.size(),
                                          y_.size());
}

Eigen::Vector2d FullPlant::disturbance() const {
  if (short_steps_ == 0) return {0, 0};
  const ProfileChange change = event_.change(static_cast<double>(short_steps_) * loop_.step);
  return {change.beta_p * moment_.plasma_current, change.li * moment_.plasma_current};
}

double FullPlant::stabilising_voltage(double current, double height) {
  peak_vs_current_ = std::max(peak_vs_current_, std::abs(current));
  const double velocity = (height - std::exchange(last_height_, height)) / loop_.step;
  commands_.push_back(loop_.current_gain * current - loop_.velocity_gain * velocity);
  const double due = commands_.front();
  commands_.pop_front();
  return std::clamp(due, -loop_.circuit.max_voltage, loop_.circuit.max_voltage);
}

void FullPlant::observe() {
  const VectorXd w = disturbance();
  y_ = lifted_.C * x_ + plant_.F * w;
  outputs_ = to_vector(view(sensors_.offset) + sensors_.map * y_);
}

}  // namespace dfgm::tokamak
