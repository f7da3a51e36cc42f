// What the self-tests of controllers and problems share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "codegen/codegen.hpp"
#include "codegen/tables.hpp"
#include "dfgm/result.hpp"
#include "mpc/blueprint.hpp"
#include "sim/closed_loop.hpp"

namespace dfgm::codegen {

/// A self-test must fit into flash beside the solver.
inline constexpr std::size_t most_recorded_numbers = 20'000;

/// What the library said of each sample.
class Verdicts {
 public:
  explicit Verdicts(const Settings& settings) : settings_(settings) {}

  /// Without a cap on the steps, as the library may take another path to the optimum.
  [[nodiscard]] Settings library_settings(Precision precision) const;

  void add(Status status);
  /// How far float32 moves an answer of the library, over its size.
  void add_spread(double spread) { spread_ = std::max(spread_, spread); }
  /// Also sets the code's count of samples, and adds a note if the spread is large.
  void write(Tables& data, Code& code) const;

 private:
  Settings settings_;
  std::vector<std::string> statuses_;
  double spread_ = 0;
};

/// Runs the library's controller, and writes the data of runtime/controller/self_test.c.
void add_controller_samples(const std::shared_ptr<const mpc::Blueprint>& blueprint,
                            const std::optional<sim::Scenario>& given, const Settings& settings,
                            Tables& data, Code& code);

}  // namespace dfgm::codegen
