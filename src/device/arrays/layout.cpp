#include "device/arrays/layout.hpp"

#include <algorithm>
#include <vector>

#include "device/arrays/hard_rows.hpp"
#include "device/arrays/writer.hpp"
#include "qp/floating_point.hpp"
#include "qp/instance.hpp"
#include "qp/simd.hpp"

namespace dfgm::gpu::arrays {
namespace {

constexpr std::size_t scalars = 4;

struct RowFacts {
  double norm, even_norm, scale, soft_linear, soft_quadratic, limit, l, u;
  std::int32_t declared, unused;
};

struct VariableFacts {
  double q, x_scale, P_root;
  std::int32_t first_hard_row, hard_rows;
};

struct Header {
  double P_norm, H_norm, H_diagonal, infinite_bound, zero_row_tolerance, largest_floor;
  std::int32_t n, m, free, parameters, scratch, singular, shared_gain;
  std::int32_t refinements, equality_passes, runs;
  Place rows, variables, basis, hard_rows, run_starts;
  Panels P, H, A, At, Rt, Gt, q_gain, l_gain, u_gain, A_basis, particular, multipliers;
};

std::vector<RowFacts> row_facts(const qp::Plan& plan) {
  const qp::RowData& rows = plan.rows;
  qp::Aligned<double> l = plan.parameters.given ? plan.parameters.l : qp::padded_vector(plan.m);
  qp::Aligned<double> u = plan.parameters.given ? plan.parameters.u : l;
  std::vector<RowFacts> facts(plan.m);
  for (std::size_t i = 0; i < plan.m; ++i) {
    const double limit = rows.compliance[i] == qp::infinity ? rows.kink[i] : qp::infinity;
    facts[i] = {rows.norm[i],
                rows.even_norm[i],
                rows.scale[i],
                rows.soft_linear[i],
                rows.soft_quadratic[i],
                limit,
                l[i],
                u[i],
                0,
                0};
  }
  for (const std::uint32_t i : plan.equalities.declared) facts[i].declared = 1;
  return facts;
}

std::vector<VariableFacts> variable_facts(const qp::Plan& plan, const HardRows& hard) {
  std::vector<VariableFacts> facts(plan.n);
  for (std::size_t j = 0; j < plan.n; ++j) {
    facts[j] = {plan.parameters.given ? plan.parameters.q[j] : 0, plan.x_scale[j], plan.P_root[j],
                hard.alone[j].first, hard.alone[j].count};
  }
  return facts;
}

}  // namespace

// q, x, l and u; then Ax, y and three more of n, or at first θ.
std::size_t scratch_numbers(const qp::Plan& plan) noexcept {
  const std::size_t lasting = scalars + 2 * plan.n + 2 * plan.m;
  return lasting + std::max(2 * plan.m + 3 * plan.n, plan.parameters.count);
}

Bytes lay_out(const qp::Plan& plan) {
  const qp::Parameters& maps = plan.parameters;
  const std::vector<std::uint32_t>& basis = plan.equalities.basis;
  const auto A_basis = [&](std::size_t k, std::size_t j) { return plan.A_rows(basis[k], j); };
  const HardRows hard = order_hard_rows(plan);
  Writer<Header> writer;
  const Header header{.P_norm = plan.P_norm,
                      .H_norm = plan.H_norm,
                      .H_diagonal = plan.H_diagonal,
                      .infinite_bound = infinite_bound,
                      .zero_row_tolerance = ZERO_ROW_TOLERANCE,
                      .largest_floor = qp::largest_floor,
                      .n = narrow(plan.n),
                      .m = narrow(plan.m),
                      .free = narrow(plan.free),
                      .parameters = narrow(maps.count),
                      .scratch = narrow(scratch_numbers(plan)),
                      .singular = plan.singular ? 1 : 0,
                      .shared_gain = maps.shared_gain ? 1 : 0,
                      .refinements = plan.condition > qp::refinement_condition ? 1 : 0,
                      .equality_passes = qp::equality_passes(plan),
                      .runs = narrow(hard.run_starts.size() - 1),
                      .rows = writer.add(row_facts(plan)),
                      .variables = writer.add(variable_facts(plan, hard)),
                      .basis = writer.add(basis),
                      .hard_rows = writer.add(hard.rows),
                      .run_starts = writer.add(hard.run_starts),
                      .P = writer.add(plan.P),
                      .H = writer.add(plan.H),
                      .A = writer.add(plan.m, plan.n, plan.A_rows),
                      .At = writer.add_transposed(plan.A_rows),
                      .Rt = writer.add_transposed(plan.R),
                      .Gt = writer.add_transposed(plan.G),
                      .q_gain = writer.add(maps.q_gain),
                      .l_gain = writer.add(maps.l_gain),
                      .u_gain = writer.add(maps.u_gain),
                      .A_basis = writer.add(basis.size(), plan.n, A_basis),
                      .particular = writer.add(plan.equalities.particular),
                      .multipliers = writer.add(plan.equalities.multipliers)};
  return std::move(writer).finish(header);
}

}  // namespace dfgm::gpu::arrays
