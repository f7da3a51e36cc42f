#include "mpc/limits_in_force.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "mpc/bounds.hpp"
#include "mpc/field_error.hpp"

namespace dfgm::mpc {
namespace {

template <class List>
bool same_or_empty(const List& given, const List& declared) {
  return given.empty() || given == declared;
}

bool same_coefficients(const Combination& a, const Combination& b) {
  return a.input == b.input && a.rate == b.rate && a.output == b.output && a.state == b.state;
}

auto& side_of(auto& limits, const auto& bound) noexcept {
  auto& limit = limit_of(limits, bound.group);
  return bound.is_max ? limit.max : limit.min;
}

bool agree_on(const Limits& a, const Limits& b, const auto& bound) noexcept {
  const Matrix& first = side_of(a, bound);
  const Matrix& second = side_of(b, bound);
  for (std::size_t index = 0; index < first.rows(); ++index) {
    if (first(index, bound.signal) != second(index, bound.signal)) return false;
  }
  return true;
}

/// Each step takes the bound of the source's latest step that is not after it, or else its first.
void copy_bound(const Limits& source, const auto& bound, Limits& target) noexcept {
  const std::vector<std::size_t>& from = limit_of(source, bound.group).steps;
  const std::vector<std::size_t>& to = limit_of(target, bound.group).steps;
  std::size_t latest = 0;
  for (std::size_t index = 0; index < to.size(); ++index) {
    while (latest + 1 < from.size() && from[latest + 1] <= to[index]) ++latest;
    side_of(target, bound)(index, bound.signal) = side_of(source, bound)(latest, bound.signal);
  }
}

}  // namespace

LimitsInForce::LimitsInForce(const Design& design, const std::vector<Row>& rows)
    : declared_(design.limits), rows_(rows), limits_(declared_), proposal_(declared_) {
  for (std::size_t group = 0; group < group_count(limits_); ++group) {
    sizes_.push_back(bound_sizes(design, group));
    for (std::size_t k = 0; k < 2 * sizes_.back().size(); ++k) {
      bounds_.push_back({group, k / 2, k % 2 == 1});
    }
  }
  origins_.assign(bounds_.size(), Origin::design);
  check_proposal();
}

void LimitsInForce::set(const Limits& limits) {
  if (!std::ranges::equal(limits.combinations, declared_.combinations, same_coefficients)) {
    throw FieldError("limits.combinations", "must be those of the design, but for min and max");
  }
  for (std::size_t group = 0; group < group_count(declared_); ++group) {
    const Limit& given = limit_of(limits, group);
    const Limit& declared = limit_of(declared_, group);
    if (!same_or_empty(given.steps, declared.steps) ||
        !same_or_empty(given.soft_linear, declared.soft_linear) ||
        !same_or_empty(given.soft_quadratic, declared.soft_quadratic)) {
      throw FieldError(key_of(group), "can change its min and max, but not its steps or weights");
    }
    read_bounds(given, group, sizes_[group], limit_of(proposal_, group));
  }
  check_proposal();
  for (std::size_t k = 0; k < bounds_.size(); ++k) {
    if (agree_on(proposal_, limits_, bounds_[k])) continue;
    origins_[k] = agree_on(proposal_, declared_, bounds_[k]) ? Origin::restored : Origin::set;
  }
  std::swap(limits_, proposal_);
}

void LimitsInForce::take_over(const LimitsInForce& other) {
  for (const Bound bound : bounds_) copy_bound(limits_, bound, proposal_);
  try {
    for (std::size_t k = 0; k < other.bounds_.size(); ++k) {
      const Bound bound = other.bounds_[k];
      const Origin origin = other.origins_[k];
      if (origin == Origin::set && !shares(other, bound))
        throw FieldError(key_of(bound.group), "is not the same combination in this design");
      if (origin != Origin::design && shares(other, bound))
        copy_bound(origin == Origin::set ? other.limits_ : declared_, bound, proposal_);
    }
    check_proposal();
  } catch (const Error& error) {
    throw Error(std::string("cannot take over the limits that set_limits changed: ") +
                error.what());
  }
  std::swap(limits_, proposal_);
  for (std::size_t k = 0; k < other.bounds_.size(); ++k) {
    const Bound bound = other.bounds_[k];
    if (other.origins_[k] == Origin::design || !shares(other, bound)) continue;
    origins_[std::ranges::find(bounds_, bound) - bounds_.begin()] = other.origins_[k];
  }
}

bool LimitsInForce::shares(const LimitsInForce& other, Bound bound) const noexcept {
  if (bound.group < first_combination) return true;
  const std::size_t table = bound.group - first_combination;
  return table < declared_.combinations.size() &&
         same_coefficients(declared_.combinations[table], other.declared_.combinations[table]);
}

void LimitsInForce::resume(const std::vector<Origin>& origins) {
  if (origins.size() != origins_.size()) {
    throw Error("the saved state is that of a controller with other limits");
  }
  origins_ = origins;
}

void LimitsInForce::check_proposal() const {
  for (const auto& [group, signal, is_max] : bounds_) {
    if (is_max || has_bound(limit_of(declared_, group), signal) ||
        !has_bound(limit_of(proposal_, group), signal)) {
      continue;
    }
    throw FieldError(key_of(group), fmt::format("bounds signal {}, which had no finite bound at "
                                                "set-up",
                                                signal + 1));
  }
  for (const Row& row : rows_) {
    const auto [min, max] = interval_of(row, proposal_);
    if (min <= max) continue;
    throw FieldError(
        key_of(row.group) + ".min",
        fmt::format("is {} for signal {}, but must not be above {}, {}", min, row.signal + 1, max,
                    row.end - row.first > 1 ? "a max in the same block" : "its max"));
  }
}

}  // namespace dfgm::mpc
