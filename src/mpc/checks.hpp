// Checks of single fields. Each throws `FieldError`, and accepts an empty field.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "mpc/design_fields.hpp"

namespace dfgm::mpc {

/// A size, and what it counts: {2, "input"}.
struct Count {
  std::size_t size;
  std::string_view of;
};

/// What the fields of a table count. `signals` are those that the table is about.
struct Counts {
  const Model& model;
  const Model& plant = model;
  bool has_estimator = false;
  Count signals{0, ""};

  [[nodiscard]] Count of(Per per) const;
};

void check_length(std::string_view key, std::size_t length, Count expected);
/// The length, and that every entry is finite and has the sign of its form.
void check_vector(std::string_view key, std::span<const double> vector, Count expected,
                  Form form = {});
/// The shape, and that every entry is finite.
void check_matrix(std::string_view key, const Matrix& matrix, Count rows, Count cols);

/// Every field of a table, but for weights and bounds, which have shapes of their own.
void check_fields(const std::string& table, const auto& group, const Counts& counts) {
  for_each_field(
      group, [&]<class Field>(const char* name, const Field& field, Per per = {}, Form form = {}) {
        const std::string key = table + '.' + name;
        if constexpr (std::is_same_v<Field, Vector>) {
          check_vector(key, field, counts.of(per), form);
        } else if constexpr (std::is_same_v<Field, std::vector<std::string>>) {
          check_length(key, field.size(), counts.signals);
        } else if constexpr (std::is_same_v<Field, Signals>) {
          check_fields(key, field, {.model = counts.model, .signals = counts.of(per)});
        } else if constexpr (std::is_same_v<Field, Matrix>) {
          const Count rows = form == Form::by_state    ? counts.of(Per::state)
                             : form == Form::by_output ? counts.of(Per::output)
                             : form == Form::series    ? Count{field.rows(), "step"}
                                                       : counts.signals;
          if (form != Form::weight && form != Form::rows)
            check_matrix(key, field, rows, counts.of(per));
        }
      });
}

}  // namespace dfgm::mpc
