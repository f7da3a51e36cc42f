#include "design/tune/factors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "mpc/bounds.hpp"
#include "mpc/complete.hpp"
#include "qp/eigen.hpp"

namespace dfgm::design {
namespace {

double three_digits(double value) {
  const std::string text = fmt::format("{:.2e}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

void scale_soft_weights(Limits& limits, double ratio) {
  for (std::size_t group = 0; group < mpc::group_count(limits); ++group) {
    Limit& limit = mpc::limit_of(limits, group);
    for (double& weight : limit.soft_linear) weight = three_digits(ratio * weight);
    for (double& weight : limit.soft_quadratic) weight = three_digits(ratio * weight);
  }
}

void scale_rows(Matrix& weight, const Factor& factor, double value) {
  for (const std::size_t i : factor.signals) {
    const auto row = weight.row(i);
    if (factor.given == 0) {
      row[i] = value;
      continue;
    }
    for (double& entry : row) entry *= value / factor.given;
    const auto entries = std::ranges::count_if(row, [](double entry) { return entry != 0; });
    if (entries == 1) row[i] = three_digits(row[i]);
  }
}

}  // namespace

std::vector<SignalSet> coupled_sets(const Matrix& weight) {
  std::vector<SignalSet> sets;
  std::vector<bool> taken(weight.rows());
  for (std::size_t first = 0; first < weight.rows(); ++first) {
    if (taken[first]) continue;
    SignalSet set{first};
    for (std::size_t k = 0; k < set.size(); ++k) {
      for (std::size_t j = first + 1; j < weight.rows(); ++j) {
        if (taken[j] || (weight(set[k], j) == 0 && weight(j, set[k]) == 0)) continue;
        taken[j] = true;
        set.push_back(j);
      }
    }
    sets.push_back(set);
  }
  return sets;
}

Factors::Factors(const Design& design, const std::vector<std::string>& choices, double decades)
    : design_(design), decades_(decades) {
  const Design complete = mpc::completed(design);
  full_ = complete.weights;
  factors_ = select_factors(complete, choices);
}

double Factors::value(std::size_t factor, double coordinate) const {
  return three_digits(factors_[factor].centre * std::pow(10.0, decades_ * (2 * coordinate - 1)));
}

Design Factors::design_at(std::span<const double> point) const {
  Design design = design_;
  Weights full = full_;
  for (std::size_t k = 0; k < factors_.size(); ++k) {
    const Factor& factor = factors_[k];
    if (factor.key == "soft") {
      scale_soft_weights(design.limits, value(k, point[k]) / factor.given);
      continue;
    }
    const auto member = weight_member(factor.key);
    scale_rows(full.*member, factor, value(k, point[k]));
    const bool was_full = (design_.weights.*member).rows() > 1;
    design.weights.*member =
        was_full ? full.*member : to_matrix(view(full.*member).diagonal().transpose());
  }
  return design;
}

}  // namespace dfgm::design
