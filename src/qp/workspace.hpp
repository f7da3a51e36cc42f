#pragma once

#include <cstddef>
#include <span>

#include "dfgm/result.hpp"
#include "dfgm/settings.hpp"
#include "qp/aligned.hpp"
#include "qp/methods.hpp"

namespace dfgm::qp {

/// What rounding leaves of a sum of products, relative to their sizes.
inline constexpr double sum_rounding = 32 * epsilon;

/// ε of the check. Throws `Error` on bad settings.
double tolerance_of(const Settings& settings);
/// The rows that may be independent: only quadratic soft ones can outnumber the free variables.
std::size_t most_independent_rows(std::size_t m, std::size_t free,
                                  std::span<const double> soft_quadratic) noexcept;
/// The sizes and settings of the core's data. The rest is the form's.
core::Data sized_data(std::size_t n, std::size_t m, std::size_t free,
                      std::span<const double> soft_quadratic, const Settings& settings);

/// The core's memory for one problem, and its methods on one form. Only the constructor allocates.
class Workspace {
 public:
  enum class Form { cached, lazy };

  Workspace(Form form, const core::Data& data);
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  [[nodiscard]] core::Work& work() noexcept { return work_; }
  [[nodiscard]] const core::Work& work() const noexcept { return work_; }
  [[nodiscard]] Status status() const noexcept { return static_cast<Status>(work_.status); }
  /// Solved, and refinement could not move the answer by more than the tolerance.
  [[nodiscard]] bool is_final() const noexcept {
    return work_.status == core::SOLVED && work_.is_rough == 0;
  }
  [[nodiscard]] bool fits(std::span<const double> q, std::span<const double> l,
                          std::span<const double> u) const noexcept {
    return std::ssize(q) == work_.data.n && std::ssize(l) == work_.data.m && l.size() == u.size();
  }

  /// `call(&core::Methods::fail, status)`
  template <class Method, class... Arguments>
  auto call(Method core::Methods::*method, Arguments... arguments) noexcept {
    return (methods_.*method)(&work_, arguments...);
  }

  /// out = Mx, for a matrix of the core's data.
  void multiply(const core::RowMatrix& M, const double* x, double* out) const noexcept {
    methods_.product(&M, x, 1, nullptr, out);
  }

  /// The next sample starts from y. Throws `Error` unless it has m finite entries.
  void warm_start(std::span<const double> y);
  /// The same for a y that is known to be that.
  void offer_start(std::span<const double> y) noexcept;
  /// The y that the next sample would start from: m entries.
  void next_start(std::span<double> y) const noexcept;
  /// All but the error bound. Its x and y have their sizes, and y may be known to be 0.
  void report(Result& result, bool has_zero_y = false) const noexcept;

 protected:
  const core::Methods& methods_;
  core::Work work_{};

 private:
  Aligned<std::byte> memory_;
};

}  // namespace dfgm::qp
