#include <algorithm>

#include "tokamak/machine.hpp"

namespace dfgm::tokamak {
namespace {

/// The li of a flat current profile, below which no drop leads.
constexpr double flat_li = 0.5;

/// What is left of unit drops at 0, period, 2·period and so on. Each comes just after its time.
double remainder_of_drops(double time, double period, double recovery) {
  if (std::isinf(period)) return std::exp(-time / recovery);
  const double count = std::ceil(time / period * (1 - 1e-12));
  const double latest = std::exp(-(time - (count - 1) * period) / recovery);
  if (std::isinf(recovery)) return count;
  return latest * std::expm1(-count * period / recovery) / std::expm1(-period / recovery);
}

std::function<ProfileChange(double)> drops(const Drop& drop, double period, const Moment& moment) {
  const ProfileChange size{-drop.beta_p * moment.beta_p,
                           -drop.li * std::max(0.0, moment.li - flat_li)};
  return [=](double time) {
    return ProfileChange{size.beta_p * remainder_of_drops(time, period, drop.beta_p_recovery),
                         size.li * remainder_of_drops(time, period, drop.li_recovery)};
  };
}

/// βp falls where it is high enough to, and rises elsewhere.
Event transition(const Events& sizes, const Moment& moment) {
  const bool falls = moment.beta_p > sizes.transition_beta_p;
  const double size = falls ? -sizes.transition_beta_p : sizes.transition_beta_p;
  const double ramp = sizes.transition_time;
  return {"transition", falls ? "H-L transition" : "L-H transition", [=](double time) {
            return ProfileChange{size * std::min(1.0, time / ramp), 0};
          }};
}

}  // namespace

std::vector<Event> events_at(const Events& sizes, const Moment& moment) {
  return {
      {"disruption", "Minor disruption", drops(sizes.disruption, INFINITY, moment)},
      {"elm", "Edge-localised modes", drops(sizes.elm, sizes.elm_period, moment)},
      transition(sizes, moment),
      {"vde", "Vertical displacement", [](double) { return ProfileChange{}; }, sizes.displacement}};
}

}  // namespace dfgm::tokamak
