// A configuration, and the keys of docs/c.md.
#include "c_api/config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "mpc/design_fields.hpp"

namespace dfgm {

static void for_each_field(MaybeConst<ParameterMaps> auto& maps, const auto& visit) {
  visit("q", maps.q);
  visit("l", maps.l);
  visit("u", maps.u);
}

static void for_each_field(MaybeConst<Problem> auto& problem, const auto& visit) {
  visit("P", problem.P);
  visit("A", problem.A);
  visit("soft_linear", problem.soft_linear);
  visit("soft_quadratic", problem.soft_quadratic);
  visit("equalities", problem.equalities);
  visit("parameters", problem.parameters);
}

namespace {

/// What a setter was given: a text, or a matrix of numbers.
struct Given {
  std::string_view key;
  std::optional<std::string_view> text{};
  const double* data = nullptr;
  std::size_t rows = 0, cols = 0;

  [[nodiscard]] std::span<const double> numbers() const {
    if (text) throw Error(fmt::format("{} is the text '{}', but must be numeric", key, *text));
    return {data, rows * cols};
  }

  /// Converts it to a field's type, or throws `Error`. A matrix is allocated only for a new shape,
  /// so that a running loop can change its limits.
  template <class Field>
  void store(Field& field) const {
    if constexpr (std::is_enum_v<Field>) {
      const auto names = names_of(field);
      const auto found = std::ranges::find(names, text.value_or(""));
      if (found == names.end()) {
        throw Error(fmt::format("{} is {}, but must be one of the texts {}", key,
                                text ? fmt::format("'{}'", *text) : "numeric",
                                fmt::join(names, ", ")));
      }
      field = static_cast<Field>(found - names.begin());
    } else if constexpr (std::is_arithmetic_v<Field>) {
      if (numbers().size() != 1) {
        throw Error(
            fmt::format("{} has {} entries, but must be one number", key, numbers().size()));
      }
      field = converted<Field>(*data);
    } else if constexpr (std::is_same_v<Field, Matrix>) {
      if (field.rows() != rows || field.cols() != cols) field = Matrix(rows, cols);
      std::ranges::copy(numbers(), field.data());
    } else if constexpr (std::ranges::range<Field>) {
      if (rows > 1 && cols > 1) {
        throw Error(fmt::format("{} is {} x {}, but must be a vector", key, rows, cols));
      }
      field.resize(numbers().size());
      for (std::size_t i = 0; i < field.size(); ++i)
        field[i] = converted<typename Field::value_type>(data[i]);
    } else {  // no entries unset an optional number
      numbers().empty() ? field.reset() : store(field.emplace());
    }
  }

  template <class Number>
  [[nodiscard]] Number converted(double number) const {
    constexpr int most = std::numeric_limits<int>::max();
    if (std::is_same_v<Number, bool> && number != 0 && number != 1) {
      throw Error(fmt::format("{} is {}, but must be 0 or 1", key, number));
    }
    if (std::is_integral_v<Number> &&
        !(number >= 0 && number <= most && number == std::floor(number))) {
      throw Error(
          fmt::format("{} has {}, but needs a whole number from 0 to {}", key, number, most));
    }
    return static_cast<Number>(number);
  }

  /// Stores it in the field that `path` names below `group`. False if there is none.
  bool store_in(auto& group, std::string_view path) const {
    bool found = false;
    for_each_field(group, [&](std::string_view name, auto& field, auto... /*unused*/) {
      found = found || (path.starts_with(name) && store_at(field, path.substr(name.size())));
    });
    return found;
  }

  /// `rest` is what follows the field's own name.
  template <class Field>
  bool store_at(Field& field, std::string_view rest) const {
    if constexpr (HasFields<Field>) {
      return rest.starts_with('.') && store_in(field, rest.substr(1));
    } else {
      if (rest.empty()) store(field);
      return rest.empty();
    }
  }

  /// A first key brings such a group into being.
  template <HasFields Group>
  bool store_at(std::optional<Group>& group, std::string_view rest) const {
    return store_at(group ? *group : group.emplace(), rest);
  }

  /// `rest` is such as "[0].input".
  bool store_at(std::vector<Combination>& list, std::string_view rest) const {
    if (!rest.starts_with('[')) return false;
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(rest.data() + 1, rest.data() + rest.size(), index);
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    if (error != std::errc() || !rest.starts_with(']')) return false;
    if (index > list.size()) {
      throw Error(fmt::format("{} is set before limits.combinations[{}]", key, list.size()));
    }
    return store_at(index < list.size() ? list[index] : list.emplace_back(), rest.substr(1));
  }

  /// C has no keys for names and units.
  static bool store_at(std::vector<std::string>& /*texts*/, std::string_view /*rest*/) {
    return false;
  }
};

bool store_in_design(const Given& given, Design& design) {
  if (given.key == "model.reduce_to") return given.store_at(design.reduce_to, "");
  if (given.key != "estimator") return given.store_in(design, given.key);
  bool wanted = false;  // a switch, which keeps an estimator that is there
  given.store(wanted);
  design.estimator = wanted ? std::optional(design.estimator.value_or(Estimator{})) : std::nullopt;
  return true;
}

void store_in_config(const Given& given, dfgm_config& config) {
  const std::string_view key = given.key;
  if (given.rows > 0 && given.cols > 0) {
    if (given.data == nullptr) throw Error(fmt::format("the entries of {} are NULL", key));
    if (given.rows > Vector().max_size() / given.cols) {
      throw Error(
          fmt::format("{} is {} x {}, which does not fit in memory", key, given.rows, given.cols));
    }
  }
  if (key == "threads" ? given.store_at(config.threads, "") : given.store_in(config.problem, key)) {
    if (config.solver_key.empty()) config.solver_key = key;
  } else if (store_in_design(given, config.design)) {
    if (config.controller_key.empty()) config.controller_key = key;
    if (key == "model.continuous") config.has_time_base = true;
  } else if (!given.store_in(config.settings, key)) {
    throw Error(fmt::format("'{}' is not a key", key));
  }
}

}  // namespace
}  // namespace dfgm

dfgm_config* dfgm_config_create() { return new (std::nothrow) dfgm_config(); }

void dfgm_config_free(dfgm_config* config) { delete config; }

const char* dfgm_config_message(const dfgm_config* config) {
  return config == nullptr ? "config is NULL" : config->message.text();
}

dfgm_code dfgm_config_set_matrix(dfgm_config* config, const char* key, const double* entries,
                                 size_t rows, size_t cols) {
  if (config == nullptr) return DFGM_ERROR_ARGUMENT;
  if (key == nullptr) return config->refuse_null("key");
  return config->change(DFGM_ERROR_ARGUMENT, [&] {
    dfgm::store_in_config({key, {}, entries, rows, cols}, *config);
  });
}

dfgm_code dfgm_config_set_vector(dfgm_config* config, const char* key, const double* entries,
                                 size_t length) {
  return dfgm_config_set_matrix(config, key, entries, length == 0 ? 0 : 1, length);
}

dfgm_code dfgm_config_set_number(dfgm_config* config, const char* key, double value) {
  return dfgm_config_set_matrix(config, key, &value, 1, 1);
}

dfgm_code dfgm_config_set_text(dfgm_config* config, const char* key, const char* text) {
  if (config == nullptr) return DFGM_ERROR_ARGUMENT;
  if (key == nullptr) return config->refuse_null("key");
  if (text == nullptr) return config->refuse_null("text");
  return config->change(DFGM_ERROR_ARGUMENT, [&] { dfgm::store_in_config({key, text}, *config); });
}
