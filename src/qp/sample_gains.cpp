#include "qp/dense.hpp"
#include "qp/floating_point.hpp"
#include "qp/plan.hpp"

namespace dfgm::qp {

// x₀ = −Hq + particular·b, lo = E(l − Ax₀) and hi = E(u − Ax₀) are linear in q, l and u.
SampleGains sample_gains(const Plan& plan) {
  using dense::add_product, dense::Padded, dense::whole;
  const FloatingPointMode mode;
  const Parameters& maps = plan.parameters;
  const std::vector<std::uint32_t>& basis = plan.equalities.basis;
  const Padded l = unpacked(maps.l_gain);
  const Padded u = maps.shared_gain ? l : unpacked(maps.u_gain);
  SampleGains gains{{plan.n, maps.count}, {plan.m, maps.count}, {plan.m, maps.count}};
  Matrix b(basis.size(), maps.count);
  for (std::size_t k = 0; k < b.rows(); ++k)
    std::copy_n(l.row(basis[k]), b.cols(), b.row(k).data());
  add_product(whole(gains.x0), -1, whole(unpacked(plan.H)), whole(unpacked(maps.q_gain)));
  add_product(whole(gains.x0), 1, whole(plan.equalities.particular_columns).transposed(), whole(b));
  const Padded Ax0 = dense::padded_product(whole(plan.A_rows), whole(gains.x0));
  for (std::size_t i = 0; i < plan.m; ++i) {
    for (std::size_t k = 0; k < maps.count; ++k) {
      gains.lo(i, k) = plan.rows.scale[i] * (l(i, k) - Ax0(i, k));
      gains.hi(i, k) = plan.rows.scale[i] * (u(i, k) - Ax0(i, k));
    }
  }
  return gains;
}

}  // namespace dfgm::qp
