#include "solver/batch/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "dfgm/error.hpp"
#include "qp/floating_point.hpp"

namespace dfgm::solver {
namespace {

struct NamedRows {
  std::string_view name;
  MatrixView rows;
  std::size_t columns;
  std::string_view column;  // what each stands for
};

bool overlap(MatrixView a, MatrixView b) noexcept {
  const std::less<> before;
  return before(a.data(), b.data() + b.rows() * b.cols()) &&
         before(b.data(), a.data() + a.rows() * a.cols());
}

void reshape(Matrix& matrix, std::size_t rows, std::size_t cols) {
  // A matrix that was moved from keeps its shape.
  if (matrix.rows() != rows || matrix.cols() != cols || matrix.empty()) matrix = Matrix(rows, cols);
}

}  // namespace

// A 0 x 0 matrix will do for no row of A, or, beside a first argument without rows, for no problem.
std::size_t problem_count(const qp::Plan& plan, const BatchInput& input,
                          std::optional<MatrixView> warm_start) {
  std::vector<NamedRows> all{{"q", input.q, plan.n, "variable"},
                             {"l", input.l, plan.m, "row of A"},
                             {"u", input.u, plan.m, "row of A"}};
  if (input.theta) {
    if (!plan.parameters.given) throw Error("theta is given, but the problem has no parameters");
    all = {{"theta", *input.theta, plan.parameters.count, "parameter"}};
  }
  if (warm_start) all.push_back({"warm_start", *warm_start, plan.m, "row of A"});
  const NamedRows* counted = nullptr;
  for (const NamedRows& each : all) {
    const std::size_t rows = each.rows.rows();
    const std::size_t cols = each.rows.cols();
    const bool is_void = rows == 0 && cols == 0;
    if (is_void && each.columns == 0 && &each != &all.front()) continue;
    if (cols != each.columns && !(is_void && all.front().rows.rows() == 0)) {
      throw Error(fmt::format("{} has {} columns, but must have {}, one for each {}", each.name,
                              cols, each.columns, each.column));
    }
    if (each.rows.data() == nullptr && rows > 0 && cols > 0) {
      throw Error(fmt::format("{} is {} x {}, but its data is null", each.name, rows, cols));
    }
    if (rows == 1) continue;
    if (counted == nullptr) counted = &each;
    if (rows != counted->rows.rows()) {
      throw Error(fmt::format("{} has {} rows, but must have 1, or {} as {} has", each.name, rows,
                              counted->rows.rows(), counted->name));
    }
  }
  return counted == nullptr ? 1 : counted->rows.rows();
}

Job::Job(const qp::Plan& plan, const BatchInput& input, const BatchOptions& options,
         BatchResult&& reuse)
    : input_(input),
      warm_start_(options.warm_start),
      progress_(options.progress),
      count_(problem_count(plan, input, warm_start_)) {
  (reads_from(reuse) ? old_ : result_) = std::move(reuse);
  reshape(result_.x, count_, plan.n);
  reshape(result_.y, count_, plan.m);
  result_.status.resize(count_);
  result_.objective.resize(count_);
  result_.iterations.resize(count_);
  result_.residuals.resize(count_);
  result_.violation.resize(count_);
  result_.error_bound.resize(count_);
  result_.shares.clear();
}

// A problem reads its start before it writes its y, so those two may be the same row.
bool Job::reads_from(const BatchResult& old) const noexcept {
  const MatrixView start = warm_start_.value_or(MatrixView());
  const bool in_place = start.data() == old.y.data() && start.cols() == old.y.cols() &&
                        start.rows() == count_ && old.y.rows() == count_;
  const auto lies_in_old = [&](MatrixView rows) {
    return overlap(rows, old.x) || overlap(rows, old.y) || overlap(rows, old.objective) ||
           overlap(rows, old.violation) || overlap(rows, old.error_bound);
  };
  return lies_in_old(input_.q) || lies_in_old(input_.l) || lies_in_old(input_.u) ||
         lies_in_old(input_.theta.value_or(MatrixView())) || (!in_place && lies_in_old(start));
}

qp::Instance::Data Job::load(std::size_t problem, Engine& engine) const noexcept {
  engine.reset();
  if (warm_start_) {
    const std::span<const double> y = row_of(*warm_start_, problem);
    const auto is_finite = [](double entry) { return std::isfinite(entry); };
    if (std::ranges::all_of(y, is_finite)) engine.offer_start(y);
  }
  if (input_.theta) return engine.expand(row_of(*input_.theta, problem));
  return {row_of(input_.q, problem), row_of(input_.l, problem), row_of(input_.u, problem)};
}

void Job::solve(Range problems, Engine& engine) noexcept {
  const qp::FloatingPointMode mode;
  engine.set_lead_in({});
  for (std::size_t problem = problems.first; problem < problems.end; ++problem) {
    const auto [q, l, u] = load(problem, engine);
    store(problem, engine.solve(q, l, u));
  }
}

void Job::store(std::size_t problem, const Result& result) noexcept {
  result_.status[problem] = result.status;
  std::ranges::copy(result.x, result_.x.row(problem).begin());
  std::ranges::copy(result.y, result_.y.row(problem).begin());
  result_.objective[problem] = result.objective;
  result_.iterations[problem] = result.iterations;
  result_.residuals[problem] = result.residuals;
  result_.violation[problem] = result.violation;
  result_.error_bound[problem] = result.error_bound;
}

void Job::advance(std::size_t thread, std::size_t problems) {
  if (!progress_) return;
  const std::size_t done = done_ += problems;
  if (thread != 0 || std::chrono::steady_clock::now() - last_report_ < report_period) return;
  progress_(done);
  last_report_ = std::chrono::steady_clock::now();
}

void Job::store_device_error(Range problems) noexcept {
  constexpr double none = qp::not_a_number;
  for (std::size_t problem = problems.first; problem < problems.end; ++problem) {
    store(problem, {Status::device_error, {}, {}, none, 0, {none, none, none}, none, none});
    std::ranges::fill(result_.x.row(problem), none);
    std::ranges::fill(result_.y.row(problem), none);
  }
}

Result result_at(const BatchResult& results, std::size_t problem) {
  const auto x = results.x.row(problem);
  const auto y = results.y.row(problem);
  return {results.status.at(problem),     {x.begin(), x.end()},
          {y.begin(), y.end()},           results.objective.at(problem),
          results.iterations.at(problem), results.residuals.at(problem),
          results.violation.at(problem),  results.error_bound.at(problem)};
}

}  // namespace dfgm::solver
