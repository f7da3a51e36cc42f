// Code for a sequence of problems.
#include <algorithm>
#include <cmath>

#include "codegen/assembly.hpp"
#include "codegen/footprint.hpp"
#include "codegen/self_test.hpp"
#include "io/errors.hpp"
#include "qp/entries.hpp"
#include "qp/floating_point.hpp"
#include "solver/lazy_engine.hpp"

namespace dfgm::codegen {
namespace {

constexpr std::size_t least_samples = 4;

struct Samples {
  std::vector<Vector> q, l, u;
};

Vector bounds_at(const Matrix& bounds, std::size_t k) {
  if (bounds.empty()) return {};
  Vector row(bounds.row(k).begin(), bounds.row(k).end());
  for (double& bound : row) {
    if (std::abs(bound) >= infinite_bound) bound = std::copysign(qp::infinity, bound);
  }
  return row;
}

/// As many as fit, spread evenly, and then one with a NaN.
Samples choose_samples(const io::Sequence& sequence) {
  const std::size_t all = sequence.q.rows();
  const std::size_t width = 2 * (sequence.q.cols() + sequence.l.cols());
  const std::size_t count = std::min(all, std::max(most_recorded_numbers / width, least_samples));
  Samples samples;
  for (std::size_t taken = 0; taken <= count; ++taken) {
    const std::size_t k = taken * all / count % all;
    samples.q.emplace_back(sequence.q.row(k).begin(), sequence.q.row(k).end());
    samples.l.push_back(bounds_at(sequence.l, k));
    samples.u.push_back(bounds_at(sequence.u, k));
  }
  samples.q.back().front() = qp::not_a_number;
  return samples;
}

/// Each answer's largest entry, but no less than a hundredth of any other's.
Vector answer_sizes(const std::vector<Vector>& answers) {
  Vector sizes(answers.size());
  for (std::size_t k = 0; k < answers.size(); ++k) {
    for (const double entry : answers[k]) sizes[k] = std::max(sizes[k], std::abs(entry));
  }
  const double largest = std::ranges::max(sizes);
  for (double& size : sizes) size = largest > 0 ? std::max(size, largest / 100) : 1;
  return sizes;
}

Vector rounded(Vector values) {
  for (double& value : values) value = static_cast<float>(value);
  return values;
}

/// Against the same method in float64, on the data as float32 holds them.
void measure_rounding(Problem problem, const Samples& samples, const std::vector<Vector>& answers,
                      Verdicts& verdicts) {
  for (Matrix* matrix : {&problem.P, &problem.A})
    std::ranges::copy(rounded(copy_of(entries(*matrix))), matrix->data());
  solver::Engine engine(io::within("in float32", [&] { return qp::make_plan(problem); }),
                        verdicts.library_settings(Precision::f64));
  const Vector sizes = answer_sizes(answers);
  for (std::size_t k = 0; k < answers.size(); ++k) {
    const Vector& x =
        engine.solve(rounded(samples.q[k]), rounded(samples.l[k]), rounded(samples.u[k])).x;
    for (std::size_t j = 0; j < x.size(); ++j) {
      verdicts.add_spread(std::abs(x[j] - answers[k][j]) / sizes[k]);
    }
  }
}

void add_problem_samples(const io::Sequence& sequence, const solver::Engine& original, Tables& data,
                         Code& code) {
  const Samples samples = choose_samples(sequence);
  Verdicts verdicts(original.settings());
  solver::Engine engine(original.shared_plan(),
                        verdicts.library_settings(original.settings().precision));
  std::vector<Vector> answers;
  for (std::size_t k = 0; k < samples.q.size(); ++k) {
    const Result& result = engine.solve(samples.q[k], samples.l[k], samples.u[k]);
    verdicts.add(result.status);
    answers.push_back(result.x);
  }
  data.grid("qs", samples.q, false);
  data.grid("ls", samples.l, false);
  data.grid("us", samples.u, false);
  data.grid("answers", answers);
  data.doubles("answer_sizes", answer_sizes(answers));
  if (engine.settings().precision == Precision::f32) {
    measure_rounding(sequence.problem, samples, answers, verdicts);
  }
  verdicts.write(data, code);
}

void check_lazy_form(const Problem& problem, const solver::Engine& engine) {
  if (engine.settings().iterations)
    io::fail("a fixed budget needs fixed matrices, so it excludes updates");
  if (solver::LazyEngine(problem, engine.settings(), &engine.plan()).update(problem.P, problem.A))
    return;
  io::fail(
      "a solver that takes updates needs a P that is convex everywhere, not only on the "
      "equalities, "
      "and variables whose units are plain; give every variable a weight");
}

}  // namespace

Code generate(const io::Sequence& sequence, const Options& options) {
  check_prefix(options.prefix);
  const Settings settings = host_settings(options.settings);
  if (sequence.problem.parameters)
    io::fail("generated code takes q, l and u, and no maps of theta");
  if (sequence.q.rows() == 0) io::fail("the self-test needs a sample, and there is none");
  check_size(sequence.problem);
  const solver::Engine engine(qp::make_plan(sequence.problem), settings);

  if (options.updates) check_lazy_form(sequence.problem, engine);

  Parts parts(settings.precision);
  parts.solver = options.updates
                     ? add_lazy_form(engine, sequence.problem, parts.header, parts.data)
                     : add_cached_form(engine, nullptr, false, parts.header, parts.data);
  Code code{.prefix = options.prefix, .method = describe_method(engine)};
  if (const std::vector<std::size_t>& rows = sequence.problem.equalities; !rows.empty()) {
    code.notes.push_back(fmt::format(
        "hard rows with l = u in every sample are equalities ({}, from row {}, counting from 0); "
        "l != u there gives invalid_input",
        rows.size(), rows.front()));
    parts.remarks = {"", code.notes.back()};
  }
  add_problem_samples(sequence, engine, parts.samples, code);
  code.footprint = footprint_of(parts.solver, parts.data);
  assemble(parts, code);
  return code;
}

}  // namespace dfgm::codegen
