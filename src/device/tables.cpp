#include "device/tables.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "qp/momentum.hpp"

namespace dfgm::gpu {

Bytes gram_table(const qp::Plan& plan, Precision precision) {
  return tabulate(round_up(plan.m), plan.m, precision,
                  [&](std::size_t i, std::size_t j) { return i < plan.m ? plan.gram(i, j) : 0.0; });
}

Bytes constants_table(const qp::Plan& plan, Precision precision) {
  const qp::RowData& rows = plan.rows;
  return tabulate(6, plan.m, precision, [&](std::size_t which, std::size_t i) {
    return std::array{rows.cap_offset[i], rows.cap_slope[i], rows.residual_weight[i],
                      rows.warm_gain[i],  rows.kink[i],      1 / rows.compliance[i]}[which];
  });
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
