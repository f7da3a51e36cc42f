#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mpc/checks.hpp"
#include "mpc/complete.hpp"
#include "mpc/field_error.hpp"

namespace dfgm::mpc {
namespace {

void complete_signals(Signals& signals, std::size_t count, char letter) {
  for (std::size_t i = signals.names.size(); i < count; ++i) {
    signals.names.push_back(fmt::format("{}{}", letter, i + 1));
  }
  signals.units.resize(count);
  signals.operating_point.resize(count, 0);
  signals.scale.resize(count, 1);
}

void complete_delays(const std::string& key, Model& model) {
  model.input_delay.resize(model.B.cols());
  double states = 0;
  for (const double delay : model.input_delay) {
    const double samples = delay / model.sample_time;
    states += std::ceil(samples);
    if (!model.continuous && std::abs(samples - std::round(samples)) > 1e-9 * samples) {
      throw FieldError(key,
                       fmt::format("is {} s, but in a discrete model must be a multiple of the "
                                   "sample time, {} s",
                                   delay, model.sample_time));
    }
  }
  if (states > max_states) {
    throw FieldError(key,
                     fmt::format("adds up to {} samples, but the limit is {}", states, max_states));
  }
}

}  // namespace

Model completed(Model model, const std::string& key) {
  if (model.A.empty()) throw FieldError(key + ".A", "is missing");
  if (model.B.empty()) throw FieldError(key + ".B", "is missing");
  if (model.C.empty()) throw FieldError(key + ".C", "is missing");
  if (model.A.rows() > max_states) {
    throw FieldError(key + ".A",
                     fmt::format("has {} states, but the limit is {}", model.A.rows(), max_states));
  }
  check_fields(key, model, {model});
  const std::size_t disturbances = Counts{model}.of(Per::disturbance).size;
  if (model.D.empty()) model.D = Matrix(model.C.rows(), model.B.cols());
  if (model.E.empty()) model.E = Matrix(model.A.rows(), disturbances);
  if (model.F.empty()) model.F = Matrix(model.C.rows(), disturbances);
  if (!(model.sample_time > 0) || !std::isfinite(model.sample_time)) {
    throw FieldError(key + ".sample_time",
                     fmt::format("is {}, but must be a positive time", model.sample_time));
  }
  complete_delays(key + ".input_delay", model);

  const bool derive_outputs = model.outputs.operating_point.empty();
  complete_signals(model.inputs, model.B.cols(), 'u');
  complete_signals(model.outputs, model.C.rows(), 'y');
  complete_signals(model.disturbances, disturbances, 'v');
  model.state_operating_point.resize(model.A.rows());
  for (std::size_t i = 0; i < model.C.rows() && derive_outputs; ++i) {
    double& y = model.outputs.operating_point[i];
    const auto add = [&](const Matrix& M, const Vector& x) {
      y = std::inner_product(x.begin(), x.end(), M.row(i).begin(), y);
    };
    add(model.C, model.state_operating_point);
    add(model.D, model.inputs.operating_point);
    add(model.F, model.disturbances.operating_point);
  }
  return model;
}

}  // namespace dfgm::mpc
