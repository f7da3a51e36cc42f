#pragma once

#include <span>
#include <vector>

#include "dfgm/batch.hpp"
#include "dfgm/problem.hpp"
#include "qp/error_bound.hpp"
#include "qp/plan.hpp"
#include "qp/workspace.hpp"

namespace dfgm::solver {

/// Exact solves on the lazy form, for matrices that change. Only the constructor allocates.
class LazyEngine {
 public:
  /// Whether such a problem can take the lazy form, with these settings in force.
  static bool suits(const Problem& problem, const Settings& settings) noexcept;

  /// Has the problem's sizes, weights and equalities, and no matrices before an `update`. Its plan,
  /// if there is one, gives the units of variables without curvature.
  LazyEngine(const Problem& problem, const Settings& settings, const qp::Plan* plan);

  /// Takes valid weights and equalities, which count from the next `update` that succeeds. False if
  /// they need more room.
  bool set_rows(const Problem& problem) noexcept;
  /// False if the sizes differ or the form declines, and then nothing has changed.
  bool update(MatrixView P, MatrixView A) noexcept;
  /// Starts from the multipliers of another form's last sample.
  void resume(const qp::Workspace& other) noexcept;

  const Result& solve(std::span<const double> q, std::span<const double> l,
                      std::span<const double> u) noexcept;

  qp::Workspace& workspace() noexcept { return workspace_; }

 private:
  qp::Workspace workspace_;
  qp::ErrorBound error_bound_{workspace_};
  qp::Aligned<double> linear_, quadratic_;
  std::vector<qp::core::Index> equalities_;
  Vector known_root_, known_scale_, known_column_;
  qp::core::KnownUnits known_{};
  Result result_;
};

}  // namespace dfgm::solver
