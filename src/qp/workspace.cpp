#include "qp/workspace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "dfgm/error.hpp"
#include "qp/validate.hpp"

namespace dfgm::qp {

static_assert(core::SOLVED == static_cast<int>(Status::solved) &&
              core::INVALID_INPUT == static_cast<int>(Status::invalid_input) &&
              static_cast<core::real>(infinite_bound) == 1e20);

double tolerance_of(const Settings& settings) {
  validate(settings);
  return settings.tolerance.value_or(settings.precision == Precision::f32 ? 1e-5 : 1e-8);
}

std::size_t most_independent_rows(std::size_t m, std::size_t free,
                                  std::span<const double> soft_quadratic) noexcept {
  const auto soft = std::ranges::count_if(soft_quadratic, [](double W) { return W > 0; });
  return std::min(m, free + static_cast<std::size_t>(soft));
}

core::Data sized_data(std::size_t n, std::size_t m, std::size_t free,
                      std::span<const double> soft_quadratic, const Settings& settings) {
  const double tolerance = tolerance_of(settings);
  const std::size_t most = most_independent_rows(m, free, soft_quadratic);
  // A factor for thousands of soft rows would cost more than it saves.
  const std::size_t slots = std::min(most, free + std::max<std::size_t>(free / 2, 1000));
  core::Data data{};
  data.n = static_cast<int>(n);
  data.m = static_cast<int>(m);
  data.free = static_cast<int>(free);
  data.slots = static_cast<int>(slots);
  data.lacks_slots = slots < most ? 1 : 0;
  data.x0_error = infinity;
  // The active-set method puts each row in its place but for rounding.
  data.exact = {tolerance, std::min(tolerance, 1e-12), sum_rounding};
  data.most_steps = settings.max_steps.value_or(1000 + 20 * (data.n + data.m));
  data.refinement_rounds = 30;
  data.proximal_rounds = 1000;
  data.warm_start = settings.warm_start ? 1 : 0;
  data.shortcut = settings.shortcut ? 1 : 0;
  return data;
}

Workspace::Workspace(Form form, const core::Data& data)
    : methods_(core::methods_of(form == Form::lazy)) {
  using core::Index, core::real, core::Span;
  const int lazy = form == Form::lazy ? 1 : 0;
  const core::WorkSize size{.n = data.n,
                            .m = data.m,
                            .basis = data.basis_count,
                            .slots = data.slots + 8,  // the factor's loops run past the size
                            .factor = core::factor_length(data.slots),
                            .exact = 1,
                            .singular = lazy | data.singular,
                            .bounds = 1 - lazy};
  const auto lay_out = [&](std::byte* memory) {
    std::size_t bytes = 0;
#define DFGM_VECTOR(type, name, length)                                                            \
  work_.name = memory == nullptr ? nullptr : reinterpret_cast<type*>(memory + bytes); /* NOLINT */ \
  bytes += padded<type>(static_cast<std::size_t>(length)) * sizeof(type);
    WORK_VECTORS(DFGM_VECTOR, size)
    LAZY_VECTORS(DFGM_VECTOR, lazy * PADDED(data.n), lazy * PADDED(data.m))
#undef DFGM_VECTOR
    return bytes;
  };
  memory_.resize(lay_out(nullptr));
  lay_out(memory_.data());
  work_.data = data;
  work_.status = core::INVALID_INPUT;
}

// Not inline: a caller that is compiled with less optimisation would destroy it byte by byte.
Workspace::~Workspace() = default;

void Workspace::warm_start(std::span<const double> y) {
  if (std::ssize(y) != work_.data.m) {
    throw Error(fmt::format("y has {} entries, but must have {}, one for each row of A", y.size(),
                            work_.data.m));
  }
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (!std::isfinite(y[i])) throw Error(fmt::format("y[{}] is {}, but must be finite", i, y[i]));
  }
  offer_start(y);
}

void Workspace::offer_start(std::span<const double> y) noexcept {
  const FloatingPointMode mode;
  call(&core::Methods::offer_start, y.data());
}

void Workspace::next_start(std::span<double> y) const noexcept {
  for (std::size_t i = 0; i < y.size(); ++i) y[i] = work_.data.scale[i] * work_.lambda[i];
}

void Workspace::report(Result& result, bool has_zero_y) const noexcept {
  result.status = status();
  std::copy_n(work_.x, work_.data.n, result.x.begin());
  if (!has_zero_y || work_.y_is_zero == 0) std::copy_n(work_.y, work_.data.m, result.y.begin());
  result.objective = work_.objective;
  result.iterations = work_.iterations;
  result.residuals = {work_.violation, work_.complementarity, work_.stationarity};
  result.violation = work_.worst_row;
}

}  // namespace dfgm::qp
