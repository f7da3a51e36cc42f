// From the user's choice of weights to factors.
#include <algorithm>
#include <numeric>
#include <set>

#include "design/tune/factors.hpp"
#include "io/errors.hpp"
#include "mpc/bounds.hpp"

namespace dfgm::design {
namespace {

/// Beyond this many factors, the default joins the signals of one unit.
constexpr std::size_t most_single_factors = 12;

double largest_weight(const Matrix& weight, const SignalSet& signals) {
  double largest = 0;
  for (const std::size_t i : signals) largest = std::max(largest, weight(i, i));
  return largest;
}

/// One of the three weights of the cost.
class WeightChooser {
 public:
  WeightChooser(const Design& design, std::string key)
      : key_(std::move(key)),
        design_(design),
        weight_(design.weights.*weight_member(key_)),
        signals_(key_ == "output" ? design.model.outputs : design.model.inputs) {}

  [[nodiscard]] Factor whole() const {
    SignalSet all(weight_.rows());
    std::iota(all.begin(), all.end(), 0);
    return factor_of(all);
  }

  /// A weight of 0 is meant, unless all are and the user asked for them.
  [[nodiscard]] std::vector<Factor> each(bool asked) const {
    const bool with_zeros = asked && whole().given == 0;
    std::vector<Factor> factors;
    for (const SignalSet& set : coupled_sets(weight_)) {
      if (with_zeros || largest_weight(weight_, set) > 0) factors.push_back(factor_of(set));
    }
    return factors;
  }

  [[nodiscard]] std::vector<Factor> by_unit() const {
    std::vector<Factor> factors;
    for (const Factor& single : each(false)) {
      const auto same = std::ranges::find_if(
          factors, [&](const Factor& other) { return unit_of(other) == unit_of(single); });
      if (same == factors.end()) {
        factors.push_back(single);
      } else {
        same->signals.insert(same->signals.end(), single.signals.begin(), single.signals.end());
        *same = factor_of(same->signals);
      }
    }
    return factors;
  }

  /// By its name, or else its number from 1.
  [[nodiscard]] Factor named(const std::string& name) const {
    const std::vector<std::string>& names = signals_.names;
    auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    for (std::size_t i = 0; i < names.size() && index == names.size(); ++i) {
      if (name == std::to_string(i + 1)) index = i;
    }
    for (const SignalSet& set : coupled_sets(weight_)) {
      if (std::ranges::count(set, index) > 0) return factor_of(set);
    }
    io::fail(
        "search holds '{}:{}', but after the colon must come each, a number from 1 to {}, or {}",
        key_, name, names.size(), fmt::format("one of {}", fmt::join(names, ", ")));
  }

 private:
  [[nodiscard]] const std::string& unit_of(const Factor& factor) const {
    return signals_.units[factor.signals.front()];
  }

  // A log scale cannot start from 0, so such a weight starts from the nearest thing to it.
  [[nodiscard]] Factor factor_of(const SignalSet& set) const {
    Factor factor{.key = key_, .signals = set, .given = largest_weight(weight_, set)};
    factor.label = key_ + ": " + signals_.names[set.front()];
    if (set.size() > 1) factor.label += fmt::format(" and {} more", set.size() - 1);
    if (set.size() == weight_.rows()) factor.label = key_;
    factor.centre = factor.given;
    if (factor.centre == 0 && key_ != "output") {
      factor.centre = std::max(largest_weight(design_.weights.input, set),
                               largest_weight(design_.weights.rate, set));
    }
    if (factor.centre == 0) factor.centre = 1;
    return factor;
  }

  std::string key_;
  const Design& design_;
  const Matrix& weight_;
  const Signals& signals_;
};

Factor soft_factor(const Limits& limits) {
  double largest = 0;
  for (std::size_t group = 0; group < mpc::group_count(limits); ++group) {
    const Limit& limit = mpc::limit_of(limits, group);
    for (const double weight : limit.soft_linear) largest = std::max(largest, weight);
    for (const double weight : limit.soft_quadratic) largest = std::max(largest, weight);
  }
  if (largest == 0) io::fail("search holds 'soft', but no limit is soft");
  return {.key = "soft", .label = "soft", .given = largest, .centre = largest};
}

std::vector<Factor> chosen_factors(const Design& design, const std::string& choice) {
  if (choice == "soft") return {soft_factor(design.limits)};
  const std::size_t colon = choice.find(':');
  const std::string key = choice.substr(0, colon);
  if (weight_member(key) == nullptr) {
    io::fail(
        "search holds '{}', but takes soft, output, input and rate, the last three also with :each "
        "or :SIGNAL",
        choice);
  }
  const WeightChooser chooser(design, key);
  if (colon == std::string::npos) return {chooser.whole()};
  const std::string name = choice.substr(colon + 1);
  if (name == "each") return chooser.each(true);
  return {chooser.named(name)};
}

std::vector<Factor> default_factors(const Design& design) {
  std::vector<Factor> single;
  std::vector<Factor> joined;
  for (const char* key : {"output", "input", "rate"}) {
    const WeightChooser chooser(design, key);
    for (const Factor& factor : chooser.each(false)) single.push_back(factor);
    for (const Factor& factor : chooser.by_unit()) joined.push_back(factor);
  }
  if (single.empty()) io::fail("every weight is 0, so there is none to search");
  return single.size() <= most_single_factors ? single : joined;
}

}  // namespace

Matrix Weights::*weight_member(std::string_view key) {
  if (key == "output") return &Weights::output;
  if (key == "input") return &Weights::input;
  return key == "rate" ? &Weights::rate : nullptr;
}

std::vector<Factor> select_factors(const Design& design, const std::vector<std::string>& choices) {
  if (choices.empty()) return default_factors(design);
  std::vector<Factor> factors;
  std::set<std::pair<std::string, std::size_t>> taken;
  for (const std::string& choice : choices) {
    for (const Factor& factor : chosen_factors(design, choice)) {
      for (const std::size_t i : factor.signals.empty() ? SignalSet{0} : factor.signals) {
        if (taken.emplace(factor.key, i).second) continue;
        io::fail("search holds '{}', whose weight it already has", choice);
      }
      factors.push_back(factor);
    }
  }
  return factors;
}

}  // namespace dfgm::design
