// Generated code, compiled with traps for undefined behaviour and loaded into the test.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "dfgm/controller.hpp"
#include "support/planted.hpp"
#include "workshop.hpp"

namespace dfgm::testing {

/// One instance, in as many bytes as the generator says, which start as NaN.
class Loaded {
 protected:
  /// For the prefix "it". Throws if it does not compile without a warning.
  explicit Loaded(const codegen::Code& code);

  template <class Return, class... Arguments>
  Return call(const char* name, Arguments... arguments) {
    return reinterpret_cast<Return (*)(void*, Arguments...)>(symbol(name))(memory_.data(),
                                                                           arguments...);
  }

 private:
  [[nodiscard]] void* symbol(const char* name) const;

  Workshop workshop_;
  std::shared_ptr<void> library_;
  std::vector<std::uint8_t> memory_;
};

/// An empty argument is a null pointer.
class GeneratedController : Loaded {
 public:
  GeneratedController(const Loop& loop, const Settings& settings);

  const Vector& step(std::span<const double> measurement, std::span<const double> reference,
                     const StepInputs& more = {});
  [[nodiscard]] const Step& last() const { return last_; }
  /// These return false for a refusal.
  bool reset(std::span<const double> input, std::span<const double> state = {});
  bool set_limits(int group, const Vector& min, const Vector& max);
  bool set_limits_by_step(int group, const Matrix& min, const Matrix& max);
  /// Empty if there was no plan.
  Prediction prediction();

 private:
  Vector move_;
  Step last_;
  Prediction prediction_;
};

class GeneratedSolver : Loaded {
 public:
  GeneratedSolver(const Qp& qp, const Settings& settings, bool updates = false);

  /// An empty matrix is passed as null. True if it is taken. Only for float64.
  bool update(const Matrix& P, const Matrix& A);
  Result solve(const Vector& q, const Vector& l, const Vector& u);
};

io::Sequence sequence_of(const Qp& qp);

}  // namespace dfgm::testing
