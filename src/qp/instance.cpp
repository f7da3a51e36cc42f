#include "qp/instance.hpp"

#include <algorithm>
#include <cmath>

#include "qp/simd.hpp"

namespace dfgm::qp {
namespace {

core::RowMatrix view_of(const PanelMatrix& panels) {
  return {.rows = static_cast<int>(panels.rows()),
          .columns = static_cast<int>(panels.cols()),
          .panels = &panels};
}

core::RowMatrix view_of(const PaddedMatrix<double>& whole, const PanelMatrix* panels = nullptr,
                        std::span<const Extent> spans = {}) {
  std::size_t in_spans = 0;
  for (const Extent span : spans) in_spans += padded(span.end - span.first);
  return {.entries = whole.row(0),
          .spans = spans.data(),
          .rows = static_cast<int>(whole.rows()),
          .columns = static_cast<int>(whole.cols()),
          .stride = static_cast<long>(whole.stride()),
          .panels = panels,
          .is_sparse = !spans.empty() && 3 * in_spans < whole.rows() * whole.stride(),
          .whole = &whole};
}

core::Rows indices(const std::vector<std::uint32_t>& rows) {
  return reinterpret_cast<core::Rows>(rows.data());
}

}  // namespace

core::Data cached_data(const Plan& plan, const Settings& settings) {
  const RowData& rows = plan.rows;
  const Equalities& equalities = plan.equalities;
  core::Data data = sized_data(plan.n, plan.m, plan.free, rows.soft_quadratic, settings);
  data.P = view_of(plan.P_rows, &plan.P, plan.P_extent);
  data.A = view_of(plan.A_rows, plan.A_sparse.rows() > 0 ? &plan.A_sparse : &plan.A, rows.extent);
  data.At = view_of(plan.At_sparse);
  data.G = view_of(plan.G);
  data.H = plan.H_rows.empty() ? view_of(plan.H) : view_of(plan.H_rows, &plan.H);
  data.H.is_symmetric = !plan.H_rows.empty();
  data.P.is_symmetric = outgrows_cache(plan.P);
  data.R = view_of(plan.R);
  data.gram = view_of(plan.gram);
  data.particular = view_of(equalities.particular_columns);
  data.prices = view_of(equalities.multipliers);
  data.P_root = plan.P_root.data();
  data.x_scale = plan.x_scale.data();
  data.x_unit = plan.x_unit.data();
  data.scale = rows.scale.data();
  data.norm = rows.norm.data();
  data.even_norm = rows.even_norm.data();
  data.length2 = rows.length2.data();
  data.inverse_length = rows.inverse_length.data();
  data.bounded_variable = rows.bounded_variable.data();
  data.recovery_error = rows.recovery_error.data();
  data.warm_source = rows.warm_source.data();
  data.warm_gain = rows.warm_gain.data();
  data.shifts = rows.shifts ? 1 : 0;
  data.fixed_rows = indices(plan.fixed_rows);
  data.fixed_count = static_cast<int>(plan.fixed_rows.size());
  data.equalities = indices(equalities.declared);
  data.equality_count = static_cast<int>(equalities.declared.size());
  data.basis = indices(equalities.basis);
  data.basis_count = static_cast<int>(equalities.basis.size());
  data.equality_passes = equality_passes(plan);
  data.P_norm = plan.P_norm;
  data.condition = plan.condition;
  data.root_condition = std::sqrt(plan.condition);
  data.x0_error = plan.x0_error;
  data.singular = plan.singular ? 1 : 0;
  data.linear = plan.linear ? 1 : 0;
  return data;
}

core::Penalties cached_penalties(const Plan& plan) noexcept {
  const RowData& rows = plan.rows;
  return {rows.soft_linear.data(), rows.soft_quadratic.data(), rows.kink.data(),
          rows.compliance.data()};
}

Instance::Instance(const Plan& plan, const Settings& settings)
    : Workspace(Form::cached, cached_data(plan, settings)),
      plan_(plan),
      l_offset_(plan.parameters.l),
      u_offset_(plan.parameters.u) {
  work_.penalties = cached_penalties(plan);
}

Instance::Data Instance::expand(std::span<const double> theta) noexcept {
  const Parameters& maps = plan_.parameters;
  if (!maps.given || theta.size() != maps.count ||
      !std::ranges::all_of(theta, [](double entry) { return std::isfinite(entry); })) {
    return {};
  }
  simd::multiply(maps.q_gain, theta.data(), 1, maps.q.data(), work_.q);
  if (maps.shared_gain) {
    double* shift = work_.by_row;
    simd::multiply(maps.l_gain, theta.data(), 1, nullptr, shift);
    for (std::size_t i = 0; i < plan_.m; ++i) work_.l[i] = l_offset_[i] + shift[i];
    for (std::size_t i = 0; i < plan_.m; ++i) work_.u[i] = u_offset_[i] + shift[i];
  } else {
    simd::multiply(maps.l_gain, theta.data(), 1, l_offset_.data(), work_.l);
    simd::multiply(maps.u_gain, theta.data(), 1, u_offset_.data(), work_.u);
  }
  return {{work_.q, plan_.n}, {work_.l, plan_.m}, {work_.u, plan_.m}};
}

void Instance::set_offsets(std::span<const double> l, std::span<const double> u) noexcept {
  std::ranges::transform(l, l_offset_.begin(), clean_bound);
  std::ranges::transform(u, u_offset_.begin(), clean_bound);
}

Instance::Data Instance::origin() const noexcept {
  return {{plan_.parameters.q.data(), plan_.n},
          {l_offset_.data(), plan_.m},
          {u_offset_.data(), plan_.m}};
}

double Instance::rounding_floor() const noexcept {
  return std::min(32 * epsilon * simd::max_norm(work_.x0, plan_.n), largest_floor);
}

void Instance::offload_products(ProductDevice* device) noexcept {
  core::Data& data = work_.data;
  for (core::RowMatrix* M : {&data.P, &data.A, &data.G, &data.H, &data.R, &data.gram})
    M->device = device;
}

}  // namespace dfgm::qp
