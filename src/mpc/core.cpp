#include "mpc/core.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mpc/checks.hpp"
#include "mpc/engines.hpp"
#include "mpc/field_error.hpp"
#include "mpc/magnitudes.hpp"
#include "mpc/units.hpp"
#include "qp/floating_point.hpp"
#include "qp/simd.hpp"

namespace dfgm::mpc {
namespace {

Matrix top_rows(const Matrix& matrix, std::size_t count) {
  return Matrix::from_strided(matrix.data(), count, matrix.cols(),
                              static_cast<std::ptrdiff_t>(matrix.cols()), 1);
}

void unscale_rows(const double* deviations, const Signals& signals, Matrix& values) {
  for (std::size_t k = 0; k < values.rows(); ++k) {
    for (std::size_t i = 0; i < values.cols(); ++i)
      values(k, i) = unscaled(signals, i, *deviations++);
  }
}

}  // namespace

Core::Core(const Design& design, const Settings& settings)
    : Core(std::make_shared<const Blueprint>(make_blueprint(design)), settings) {}

Core::Core(std::shared_ptr<const Blueprint> blueprint, const Settings& settings,
           std::unique_ptr<qp::BackendInterface> backend)
    : blueprint_(std::move(blueprint)),
      layout_(blueprint_->condensed.layout),
      planner_(*blueprint_, settings, std::move(backend)),
      observer_(design().model, blueprint_->observer),
      limiter_(design(), blueprint_->condensed, limit_margin * planner_.engine().tolerance(),
               input_reserve(blueprint_->condensed, settings, Precision::f64)),
      target_(blueprint_->condensed),
      first_move_(top_rows(blueprint_->condensed.inputs, design().model.B.cols())),
      planned_inputs_(blueprint_->condensed.inputs),
      planned_outputs_(blueprint_->condensed.outputs),
      zeta_(layout_.one + 1),
      previous_input_(design().model.B.cols()),
      move_(previous_input_),
      product_(qp::padded_vector(std::max(planned_inputs_.rows(), planned_outputs_.rows()))),
      prediction_{Matrix(design().horizon.steps, move_.size()),
                  Matrix(design().horizon.steps, design().model.C.rows())} {
  reset();
}

std::span<const double> Core::step(std::span<const double> measurement,
                                   std::span<const double> reference,
                                   const StepInputs& more) noexcept {
  const qp::FloatingPointMode mode;
  const Model& model = design().model;
  bool valid = take_applied(more.applied);
  valid &= take_series(reference, model.outputs, layout_.references, layout_.reference_steps);
  valid &= take_series(more.disturbance, model.disturbances, layout_.disturbances,
                       layout_.disturbance_steps);
  valid &= observe(measurement);
  last_ = {.rate_relaxed = limiter_.reconcile(previous_input_)};
  last_.fallback = !target_.shift(limiter_, zeta_);
  choose_move(planner_.solve(theta(), limiter_, last_));
  if (!valid) last_.status = Status::invalid_input;
  return move_;
}

bool Core::take_applied(std::span<const double> applied) noexcept {
  const Signals& inputs = design().model.inputs;
  const bool fits = applied.size() == move_.size();
  for (std::size_t j = 0; j < move_.size(); ++j) {
    previous_input_[j] = fits && is_usable(inputs, j, applied[j]) ? applied[j] : move_[j];
    zeta_[layout_.previous_input + j] = scaled(inputs, j, previous_input_[j]);
  }
  return applied.empty() || (fits && all_usable(inputs, applied));
}

// What is not usable keeps its value from the step before.
bool Core::take_series(std::span<const double> given, const Signals& signals, std::size_t start,
                       std::size_t steps) noexcept {
  const std::size_t width = signals.scale.size();
  if (width == 0) return given.empty();
  const std::size_t given_steps = given.size() / width;
  if (given_steps == 0 || given_steps > steps || given.size() % width != 0) return false;
  for (std::size_t k = 0; k < steps; ++k) {
    for (std::size_t i = 0; i < width; ++i) {
      const double value = given[std::min(k, given_steps - 1) * width + i];
      if (is_usable(signals, i, value)) zeta_[start + k * width + i] = scaled(signals, i, value);
    }
  }
  return all_usable(signals, given);
}

bool Core::observe(std::span<const double> measurement) noexcept {
  observer_.advance(previous_input_, {&zeta_[layout_.disturbances], design().model.E.cols()});
  const bool whole = observer_.correct(measurement);
  std::ranges::copy(observer_.estimate(), &zeta_[layout_.estimate]);
  return whole;
}

void Core::choose_move(bool has_plan) noexcept {
  std::ranges::copy(planner_.result().x, zeta_.begin());
  qp::simd::multiply(first_move_, zeta_.data(), 1, nullptr, product_.data());
  for (std::size_t j = 0; j < move_.size(); ++j) {
    move_[j] = unscaled(design().model.inputs, j, product_[j]);
  }
  if (!has_plan || !all_usable(design().model.inputs, move_)) {
    last_.fallback = true;
    std::ranges::copy(previous_input_, move_.begin());
    std::fill_n(zeta_.begin(), layout_.estimate, qp::not_a_number);
  }
  limiter_.clamp(move_, previous_input_);
  observer_.hold(move_);
}

const Prediction& Core::prediction() noexcept {
  const qp::FloatingPointMode mode;
  const auto predict = [this](const qp::PanelMatrix& map, const Signals& signals, Matrix& values) {
    qp::simd::multiply(map, zeta_.data(), 1, nullptr, product_.data());
    if (std::isnan(zeta_[0])) std::ranges::fill(product_, qp::not_a_number);
    unscale_rows(product_.data(), signals, values);
  };
  predict(planned_inputs_, design().model.inputs, prediction_.inputs);
  predict(planned_outputs_, design().model.outputs, prediction_.outputs);
  return prediction_;
}

void Core::reset(std::span<const double> input, std::span<const double> state) {
  const Model& model = design().model;
  check_vector("the previous input", input, {model.B.cols(), "input"});
  check_vector("the initial state", state, {model.A.rows(), "state"});
  std::ranges::copy(input.empty() ? std::span(model.inputs.operating_point) : input, move_.begin());
  observer_.reset(move_, state);
  std::ranges::fill(zeta_, 0);
  std::fill_n(zeta_.begin(), layout_.estimate, qp::not_a_number);
  zeta_[layout_.one] = 1;
  planner_.reset();
  last_ = {};
}

void Core::take_over(const Core& other) {
  const Model& mine = design().model;
  const Model& theirs = other.design().model;
  if (mine.B.cols() != theirs.B.cols() || mine.C.rows() != theirs.C.rows() ||
      mine.E.cols() != theirs.E.cols() || mine.sample_time != theirs.sample_time) {
    const auto describe = [](const Model& model) {
      return fmt::format("{} inputs, {} outputs and {} disturbances at {} s", model.B.cols(),
                         model.C.rows(), model.E.cols(), model.sample_time);
    };
    throw Error(fmt::format("a controller with {} cannot take over from one with {}",
                            describe(mine), describe(theirs)));
  }
  if (&other == this) return;
  const qp::FloatingPointMode mode;
  limiter_.take_over(other.limiter_);
  reset(other.move_);
  observer_.take_over(other.observer_);
  // The values that stand in for an argument that is not usable.
  const auto inherit = [&](const Signals& to, const Signals& from, std::size_t start,
                           std::size_t steps, std::size_t source) {
    const std::size_t width = to.scale.size();
    for (std::size_t k = 0; k < steps * width; ++k) {
      const std::size_t i = k % width;
      zeta_[start + k] = scaled(to, i, unscaled(from, i, other.zeta_[source + i]));
    }
  };
  inherit(mine.outputs, theirs.outputs, layout_.references, layout_.reference_steps,
          other.layout_.references);
  inherit(mine.disturbances, theirs.disturbances, layout_.disturbances, layout_.disturbance_steps,
          other.layout_.disturbances);
}

Memory Core::memory() const {
  Memory memory{zeta_, move_, observer_.memory(), planner_.engine().next_start(), last_};
  memory.zeta.resize(layout_.target_shifts);
  memory.zeta.push_back(1);
  if (design().reduce_to) memory.to_model = blueprint_->observer.to_model;
  memory.origins = limiter_.origins();
  return memory;
}

void Core::resume(Memory saved) {
  saved = carried_into(*blueprint_, std::move(saved));
  if (!saved.origins.empty()) limiter_.resume(saved.origins);
  reset();
  planner_.engine().resume(saved.multipliers);
  observer_.resume(saved.observer);
  std::copy_n(saved.zeta.begin(), layout_.target_shifts, zeta_.begin());
  std::ranges::copy(saved.move, move_.begin());
  last_ = saved.last;
}

std::span<const double> Core::theta() const noexcept {
  return std::span(zeta_).subspan(layout_.estimate, layout_.one - layout_.estimate);
}

std::span<const double> Core::variables() const noexcept {
  return std::span(zeta_).first(layout_.estimate);
}

}  // namespace dfgm::mpc
