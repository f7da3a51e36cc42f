#include "device/tables.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

#include "qp/momentum.hpp"

namespace dfgm::gpu {
namespace {

// In the order of the enumeration in kernels/row.cl.
using RowConstants = std::array<double, 6>;

RowConstants constants_of_row(const qp::Plan& plan, std::size_t i) {
  const qp::RowData& rows = plan.rows;
  const double e = rows.scale[i];
  const double W = rows.soft_quadratic[i];
  return {rows.cap_offset[i],
          rows.cap_slope[i],
          rows.residual_weight[i],
          rows.warm_gain[i],
          e > 0 ? rows.soft_linear[i] / e : std::numeric_limits<double>::infinity(),
          W > 0 ? e * e / (2 * W) : 0.0};
}

}  // namespace

Bytes gram_table(const qp::Plan& plan, Precision precision) {
  return tabulate(round_up(plan.m), plan.m, precision,
                  [&](std::size_t i, std::size_t j) { return i < plan.m ? plan.gram(i, j) : 0.0; });
}

Bytes constants_table(const qp::Plan& plan, Precision precision) {
  std::vector<RowConstants> rows(plan.m);
  for (std::size_t i = 0; i < plan.m; ++i) rows[i] = constants_of_row(plan, i);
  return tabulate(RowConstants{}.size(), plan.m, precision,
                  [&](std::size_t which, std::size_t i) { return rows[i][which]; });
}

Bytes momentum_weights(Precision precision) {
  return tabulate(1, qp::momentum_steps + padding, precision, [](std::size_t, std::size_t k) {
    return qp::momentum_table<double>[std::min(k, qp::momentum_steps - 1)];
  });
}

Bytes gains_table(const qp::Plan& plan, Precision precision) {
  if (!plan.parameters.given) return {};
  const qp::SampleGains gains = qp::sample_gains(plan);
  return tabulate(plan.parameters.count, shape_of(plan).sample(), precision,
                  [&](std::size_t parameter, std::size_t j) {
                    for (const Matrix* gain : {&gains.x0, &gains.lo, &gains.hi}) {
                      if (j < gain->rows()) return (*gain)(j, parameter);
                      if (j < round_up(gain->rows())) break;
                      j -= round_up(gain->rows());
                    }
                    return 0.0;
                  });
}

std::vector<Bytes> static_tables(const qp::Plan& plan, const KernelChoice& choice) {
  const Precision precision = choice.precision;
  const auto Gt = [&](std::size_t j, std::size_t i) { return plan.G(i, j); };
  const auto sources = std::as_bytes(std::span(plan.rows.warm_source));
  std::vector<Bytes> tables;
  tables.push_back(tabulate(plan.m, plan.free, precision, plan.G));
  tables.push_back(tabulate(plan.free, plan.m, precision, Gt));
  tables.push_back(tabulate(plan.m, plan.n, precision, plan.R));
  tables.push_back(choice.gram ? gram_table(plan, precision) : Bytes{});
  tables.push_back(constants_table(plan, precision));
  tables.push_back(momentum_weights(precision));
  tables.push_back(gains_table(plan, precision));
  tables.emplace_back(sources.begin(), sources.end());
  return tables;
}

Shape shape_of(const qp::Plan& plan) {
  return {.n = plan.n,
          .m = plan.m,
          .free = plan.free,
          .parameters = plan.parameters.count,
          .has_gram = !plan.gram.empty()};
}

}  // namespace dfgm::gpu
