#include "device/arrays/layout.hpp"

#include <numeric>

#include "qp/floating_point.hpp"
#include "qp/instance.hpp"

namespace dfgm::gpu::arrays {
namespace {

std::vector<RowFacts> row_facts(const qp::Plan& plan) {
  const qp::RowData& rows = plan.rows;
  const qp::Parameters& maps = plan.parameters;
  std::vector<RowFacts> facts(plan.m);
  for (std::size_t i = 0; i < plan.m; ++i) {
    facts[i] = {rows.norm[i],
                rows.even_norm[i],
                rows.scale[i],
                rows.soft_linear[i],
                rows.soft_quadratic[i],
                rows.compliance[i] == qp::infinity ? rows.kink[i] : qp::infinity,
                maps.given ? maps.l[i] : 0,
                maps.given ? maps.u[i] : 0,
                0};
  }
  for (const std::uint32_t i : plan.equalities.declared) facts[i].declared = 1;
  return facts;
}

// Sorted by chain, and then by their last columns. Rows that share a variable are of one chain.
std::vector<HardRow> hard_rows(const qp::Plan& plan) {
  std::vector<HardRow> rows;
  std::vector<int> chain_of(plan.n);
  std::iota(chain_of.begin(), chain_of.end(), 0);
  for (std::size_t i = 0; i < plan.m && !plan.singular; ++i) {
    if (plan.rows.soft_linear[i] < qp::infinity || plan.rows.scale[i] == 0) continue;
    HardRow& hard = rows.emplace_back(HardRow{narrow(i), -1, 0, 0});
    for (std::size_t j = 0; j < plan.n; ++j) {
      if (plan.A_rows(i, j) == 0) continue;
      if (hard.first_column < 0) hard.first_column = narrow(j);
      hard.last_column = narrow(j);
      const int own = chain_of[j], joined = chain_of[hard.first_column];
      if (own != joined) std::ranges::replace(chain_of, own, joined);
    }
  }
  for (HardRow& hard : rows) hard.chain = chain_of[hard.last_column];
  std::ranges::stable_sort(rows, {},
                           [](HardRow hard) { return std::pair(hard.chain, hard.last_column); });
  return rows;
}

}  // namespace

Bytes lay_out(const qp::Plan& plan) {
  const qp::Parameters& maps = plan.parameters;
  const std::vector<std::uint32_t>& basis = plan.equalities.basis;
  const auto A_basis = [&](std::size_t k, std::size_t j) { return plan.A_rows(basis[k], j); };
  std::vector<VariableFacts> variables(plan.n);
  for (std::size_t j = 0; j < plan.n; ++j) {
    variables[j] = {maps.given ? maps.q[j] : 0, plan.x_scale[j], plan.P_root[j]};
  }
  const std::vector<HardRow> hard = hard_rows(plan);
  std::vector<int> chain_starts{0};
  for (std::size_t k = 1; k <= hard.size(); ++k) {
    if (k == hard.size() || hard[k].chain != hard[k - 1].chain) chain_starts.push_back(narrow(k));
  }
  Writer<Plan> writer;
  const Plan header{.P_norm = plan.P_norm,
                    .H_norm = plan.H_norm,
                    .H_diagonal = plan.H_diagonal,
                    .infinite_bound = infinite_bound,
                    .zero_row_tolerance = ZERO_ROW_TOLERANCE,
                    .largest_floor = qp::largest_floor,
                    .n = narrow(plan.n),
                    .m = narrow(plan.m),
                    .free_count = narrow(plan.free),
                    .parameters = narrow(maps.count),
                    .singular = plan.singular ? 1 : 0,
                    .shared_gain = maps.shared_gain ? 1 : 0,
                    .refinements = plan.condition > qp::refinement_condition ? 1 : 0,
                    .equality_passes = qp::equality_passes(plan),
                    .chains = narrow(chain_starts.size() - 1),
                    .rows = writer.add(row_facts(plan)),
                    .variables = writer.add(variables),
                    .basis = writer.add(basis),
                    .hard_rows = writer.add(hard),
                    .chain_starts = writer.add(chain_starts),
                    .P = writer.add(plan.P),
                    .H = writer.add(plan.H),
                    .A = writer.add(plan.m, plan.n, plan.A_rows),
                    .At = writer.add(plan.n, plan.m, transposed(plan.A_rows)),
                    .Rt = writer.add(plan.n, plan.m, transposed(plan.R)),
                    .Gt = writer.add(plan.free, plan.m, transposed(plan.G)),
                    .q_gain = writer.add(maps.q_gain),
                    .l_gain = writer.add(maps.l_gain),
                    .u_gain = writer.add(maps.u_gain),
                    .A_basis = writer.add(basis.size(), plan.n, A_basis),
                    .particular = writer.add(plan.equalities.particular),
                    .multipliers = writer.add(plan.equalities.multipliers)};
  return std::move(writer).finish(header);
}

}  // namespace dfgm::gpu::arrays
