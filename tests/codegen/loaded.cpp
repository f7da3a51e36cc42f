#include "loaded.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace dfgm::testing {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr const char* sanitizers = "address,bounds";
#else
constexpr const char* sanitizers = "bounds";
#endif

const double* pointer_to(std::span<const double> values) {
  return values.empty() ? nullptr : values.data();
}

Matrix one_row(const Vector& values) {
  return Matrix::from_strided(values.data(), 1, values.size(), 0, 1);
}

}  // namespace

Loaded::Loaded(const codegen::Code& code) : memory_(code.footprint.ram, 0xFF) {
  workshop_.save(code);
  const Workshop::Run compiled = workshop_.run(
      fmt::format("gcc {} -fsanitize={} -fsanitize-undefined-trap-on-error -shared -fPIC -pipe -I. "
                  "-include it.c {} -o it.so",
                  strict_flags, sanitizers, test_file("access.c")));
  if (compiled.code != 0) throw std::runtime_error(compiled.output);
  void* handle = dlopen((workshop_.path() / "it.so").c_str(), RTLD_NOW);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  library_.reset(handle, dlclose);
  const unsigned long size = reinterpret_cast<unsigned long (*)()>(symbol("instance_size"))();
  if (size != memory_.size()) {
    throw std::runtime_error(fmt::format("RAM is {} bytes, not {}", size, memory_.size()));
  }
  call<void>("it_init");
}

void* Loaded::symbol(const char* name) const { return dlsym(library_.get(), name); }

GeneratedController::GeneratedController(const Loop& loop, const Settings& settings)
    : Loaded(generate(loop, "it", settings)),
      move_(loop.design.model.B.cols()),
      prediction_{Matrix(loop.design.horizon.steps, move_.size()),
                  Matrix(loop.design.horizon.steps, loop.design.model.C.rows())} {}

const Vector& GeneratedController::step(std::span<const double> measurement,
                                        std::span<const double> reference, const StepInputs& more) {
  const int status =
      call<int>("it_step", pointer_to(measurement), pointer_to(reference),
                pointer_to(more.disturbance), pointer_to(more.applied), move_.data());
  std::array<double, 3> fields{};
  call<void>("read_step", fields.data());
  last_ = {static_cast<Status>(status), static_cast<int>(fields[0]), fields[1] != 0,
           fields[2] != 0};
  return move_;
}

bool GeneratedController::reset(std::span<const double> input, std::span<const double> state) {
  return call<int>("it_reset", pointer_to(input), pointer_to(state)) == 0;
}

bool GeneratedController::set_limits(int group, const Vector& min, const Vector& max) {
  return call<int>("it_set_limits", group, pointer_to(min), pointer_to(max)) == 0;
}

bool GeneratedController::set_limits_by_step(int group, const Matrix& min, const Matrix& max) {
  const auto entries = [](const Matrix& bounds) {
    return bounds.empty() ? nullptr : bounds.data();
  };
  const auto steps = static_cast<int>(std::max(min.rows(), max.rows()));
  return call<int>("it_set_limits_by_step", group, steps, entries(min), entries(max)) == 0;
}

Prediction GeneratedController::prediction() {
  const int code = call<int>("it_predict", prediction_.inputs.data(), prediction_.outputs.data());
  return code == 0 ? prediction_ : Prediction{};
}

io::Sequence sequence_of(const Qp& qp) {
  return {qp.problem, one_row(qp.q), one_row(qp.l), one_row(qp.u)};
}

GeneratedSolver::GeneratedSolver(const Qp& qp, const Settings& settings, bool updates)
    : Loaded(codegen::generate(sequence_of(qp), {"it", settings, updates})) {}

bool GeneratedSolver::update(const Matrix& P, const Matrix& A) {
  return call<int>("it_update", P.empty() ? nullptr : P.data(), A.empty() ? nullptr : A.data()) ==
         0;
}

Result GeneratedSolver::solve(const Vector& q, const Vector& l, const Vector& u) {
  Result result{.x = Vector(q.size()), .y = Vector(l.size())};
  std::array<double, 2> fields{};
  result.status = static_cast<Status>(call<int>("solve_doubles", q.data(), l.data(), u.data(),
                                                result.x.data(), result.y.data(), fields.data()));
  result.iterations = static_cast<int>(fields[0]);
  result.objective = fields[1];
  return result;
}

}  // namespace dfgm::testing
