#include "mpc/cost.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mpc/field_error.hpp"
#include "mpc/modes.hpp"
#include "mpc/riccati.hpp"

namespace dfgm::mpc {
namespace {

/// ½|Cx + Du|²_Q + ½|u|²_R + ½|u − previous|²_S for ever, in the state ξ.
Regulator endless_problem(const Predictor& p, const MatrixXd& Q, const MatrixXd& R,
                          const MatrixXd& S) {
  const Index states = p.A.rows();
  const Index inputs = p.B.cols();
  const MatrixXd C = beside(p.C, zeros(p.C.rows(), inputs));
  const MatrixXd previous = beside(zeros(inputs, states), identity(inputs));
  return {.A = above(beside(p.A, zeros(states, inputs)), zeros(inputs, states + inputs)),
          .B = above(p.B, identity(inputs)),
          .Q = inner(C, times(Q, C)) + inner(previous, times(S, previous)),
          .R = inner(p.D, times(Q, p.D)) + R + S,
          .N = inner(C, times(Q, p.D)) - inner(previous, S)};
}

/// The part of ξ that is conserved.
Coordinates conserved_part(const Predictor& p) {
  const auto [left, right] = conserved_modes(p.A, p.B * p.sizes.input.asDiagonal(),
                                             p.sizes.output.cwiseInverse().asDiagonal() * p.C);
  return {beside(left, zeros(left.rows(), p.B.cols())),
          above(right, zeros(p.B.cols(), right.cols()))};
}

// The cost to go is ½ξ'Xξ + s'ξ. With the stage cost's slopes a in ξ and b in u, the forcing f and
// the discount γ, s = a − K'b + γ(A − BK)'(Xf + s).
//
// The cost of a conserved part w has no bound, and no move changes it. So that its rounding cannot
// leak into the rest, the regulator's state is (ξ without w, w), and only the first rows are kept.
std::optional<TerminalCost> terminal_cost(const Regulator& tail, const Coordinates& conserved) {
  const Index n = tail.A.rows();
  const Index extra = conserved.left.rows();
  const MatrixXd rest = identity(n) - times(conserved.right, conserved.left);
  const MatrixXd apart = above(rest, conserved.left);
  const MatrixXd whole = beside(rest, conserved.right);
  Regulator split{times(apart, times(tail.A, whole)), times(apart, tail.B),
                  inner(whole, times(tail.Q, whole)), tail.R, inner(whole, tail.N)};
  split.A.bottomLeftCorner(extra, n).setZero();
  split.B.bottomRows(extra).setZero();
  const std::optional<RiccatiSolution> solution = solve_discounted_riccati(split);
  if (!solution) return {};

  const MatrixXd K = solution->K.leftCols(n);
  const MatrixXd X = times(solution->X.topRows(n), apart);
  const MatrixXd closed =
      solution->discount * (split.A.topLeftCorner(n, n) - times(split.B.topRows(n), K));
  const MatrixXd terms = beside(beside(rest.transpose(), -K.transpose()), inner(closed, X));
  return TerminalCost{.X = inner(rest, X),
                      .slope = inner(rest, solve(identity(n) - closed.transpose(), terms)),
                      .root = times(square_root(solution->X.topLeftCorner(n, n)), rest)};
}

/// How many of Cb, CAb, CA²b, … are 0 but for rounding, up to `most`. Each is held against what
/// relative errors in the entries of C, A and b would make of it.
std::size_t dead_steps(const MatrixXd& C, const MatrixXd& A, const MatrixXd& b, std::size_t most) {
  std::vector<MatrixXd> seen{C};
  std::vector<MatrixXd> reached{b};
  std::vector<MatrixXd> errors{b.cwiseAbs()};
  for (std::size_t k = 0; k < most; ++k) {
    MatrixXd terms = times(C.cwiseAbs(), reached[k].cwiseAbs());
    for (std::size_t i = 0; i <= k; ++i) terms += times(seen[k - i].cwiseAbs(), errors[i]);
    if ((times(C, reached[k]).array().abs() > 1e-12 * terms.array()).any()) return k;
    seen.push_back(times(seen[k], A));
    errors.push_back(times(A.cwiseAbs(), reached[k].cwiseAbs()));
    reached.push_back(times(A, reached[k]));
  }
  return most;
}

}  // namespace

Cost::Cost(const Design& design, const Predictor& predictor)
    : design_(design),
      predictor_(predictor),
      Q_(symmetrised(view(design.weights.output))),
      R_(symmetrised(view(design.weights.input))),
      S_(symmetrised(view(design.weights.rate))) {
  for (Index j = 0; j < R_.rows(); ++j) {
    const bool is_free = design.weights.terminal == Terminal::none && R_(j, j) == 0 &&
                         S_(j, j) == 0 && times(Q_, predictor.D.col(j)).isZero(0);
    idle_steps_.push_back(is_free ? dead_steps(times(Q_, predictor.C), predictor.A,
                                               predictor.B.col(j), design.horizon.steps)
                                  : 0);
  }
  if (design.weights.terminal == Terminal::none && predictor.D.isZero(0)) return;
  const Regulator tail = endless_problem(predictor, Q_, R_, S_);
  if (design.weights.terminal != Terminal::none) {
    terminal_ = terminal_cost(tail, conserved_part(predictor));
  }
  if (!terminal_ && design.weights.terminal == Terminal::lqr) {
    throw FieldError("weights.terminal",
                     "is lqr, but no regulator exists: the weights must determine every input");
  }
  if (predictor.D.isZero(0)) return;
  check_loop(tail.A - times(tail.B, feedback(VectorXd::Zero(R_.rows())).front()));
}

// With feed-through, the move that suits y₀ can excite a zero outside the unit circle.
void Cost::check_loop(const MatrixXd& loop) const {
  const std::complex<double> pole =
      std::ranges::max(eigenvalues(loop), {}, [](std::complex<double> z) { return std::abs(z); });
  if (std::abs(pole) <= 1 + circle_margin) return;
  const bool is_off = design_.weights.terminal == Terminal::none;
  const char* advice = terminal_ ? "shorten the first of horizon.blocks"
                       : is_off  ? "set it to lqr, or lengthen the horizon"
                                 : "give each input a weight on its size or its rate";
  throw FieldError(terminal_ ? "horizon.blocks"
                   : is_off  ? "weights.terminal"
                             : "weights",
                   fmt::format("leaves the loop of this model with feed-through unstable, with a "
                               "pole at {}; {}",
                               describe_mode(pole), advice));
}

// A move reaches y₀ only by feed-through. The regulator's tail holds y_N.
bool Cost::weighs_output(std::size_t step) const {
  return !terminal_ || step < design_.horizon.steps;
}

// Such a move must count as 0 exactly. What rounding leaves would pass for a gain in small units.
bool Cost::is_idle(Index input, std::size_t step) const {
  return step + idle_steps_[static_cast<std::size_t>(input)] >= design_.horizon.steps;
}

// Backwards along the horizon, λ is the gradient of the remaining cost with respect to (x, u):
//
//     λ = [A' 0; B' I]·λ⁺ + [C D]'Q(y − r) + (0, R(u − target))
//
// Where a block starts, the gradient g for its z is λ's part for u, plus S·Δu. That part then
// stands for the input before, so it becomes −S·Δu, and the feedback adds −K'g. The work grows as
// N², and P is symmetric, so the columns of later moves are left out.
void Cost::condense(const Surroundings& given, const std::vector<MatrixXd>& feedback,
                    const Trajectory& path, Problem& problem) const {
  const Layout& layout = given.layout();
  const Index n = eigen_index(layout.estimate);
  const Index m = predictor_.B.cols();
  const MatrixXd of_input = above(zeros(predictor_.A.rows(), m), identity(m));
  const MatrixXd of_output = inner(beside(predictor_.C, predictor_.D), Q_);
  const MatrixXd back = beside(beside(beside(predictor_.A, predictor_.B).transpose(), of_input),
                               beside(of_output, times(of_input, R_)));
  Matrix& P = problem.P = Matrix(layout.estimate, layout.estimate);
  MatrixXd q(n, eigen_index(layout.one + 1) - n);
  Index moves = n;
  std::vector<Index> idle;
  Linear lambda = terminal_gradient(given, path);
  Linear causes(back.cols(), lambda.cols());  // (λ⁺, y − r, u − target)
  std::size_t k = design_.horizon.steps;
  if (weighs_output(k))
    add_product(lambda, of_output, path.output(k) - linear(layout, given.reference(k)), n, layout);
  for (std::size_t b = design_.horizon.blocks.size(); b-- > 0; moves -= m) {
    for (const std::size_t start = k - design_.horizon.blocks[b]; k > start;) {
      --k;
      for (const auto& [first, count] : {std::pair<Index, Index>(0, moves), {n, q.cols()}}) {
        auto part = causes.middleCols(first, count);
        part.topRows(lambda.rows()) = lambda.middleCols(first, count);
        part.middleRows(lambda.rows(), Q_.rows()) = path.output(k).middleCols(first, count);
        part.bottomRows(m) = path.input(k).middleCols(first, count);
      }
      causes.bottomRightCorner(Q_.rows() + m, q.cols()) -=
          above(given.reference(k), given.input_target(k));
      lambda.setZero();
      add_product(lambda, back, causes, moves, layout);
    }
    const Linear change = path.input(k) - path.previous_input(k);
    Linear gradient = lambda.bottomRows(m);
    add_product(gradient, S_, change, moves, layout);
    for (Index j = 0; j < m; ++j) {
      if (!is_idle(j, k)) continue;
      gradient.row(j).setZero();
      idle.push_back(moves - m + j);
    }
    view(P).block(moves - m, 0, m, moves) = gradient.leftCols(moves);
    q.middleRows(moves - m, m) = gradient.middleCols(n, q.cols());
    lambda.bottomRows(m).setZero();
    add_product(lambda.bottomRows(m), -S_, change, moves, layout);
    if (!feedback.empty()) add_product(lambda, -feedback[b].transpose(), gradient, moves, layout);
  }
  view(P)(Eigen::all, idle).setZero();
  view(P).triangularView<Eigen::StrictlyUpper>() = view(P).transpose();
  problem.parameters = ParameterMaps{.q = {Vector(q.data() + q.size() - n, q.data() + q.size()),
                                           to_matrix(q.leftCols(q.cols() - 1))}};
}

// With references and disturbances held for ever.
Linear Cost::terminal_gradient(const Surroundings& given, const Trajectory& path) const {
  const std::size_t N = design_.horizon.steps;
  const Index m = predictor_.B.cols();
  if (!terminal_) return Linear::Zero(predictor_.A.rows() + m, path.past_input.cols());
  const MatrixXd pull = times(Q_, given.output_forcing(N) - given.reference(N));
  const MatrixXd nothing = zeros(m, pull.cols());
  const MatrixXd a = above(inner(predictor_.C, pull), nothing);
  const MatrixXd b = inner(predictor_.D, pull) - times(R_, given.input_target(N));
  Linear gradient =
      linear(given.layout(),
             times(terminal_->slope, above(above(a, b), above(given.state_forcing(N), nothing))));
  add_product(gradient, terminal_->X, Linear(above(path.last_state, path.input(N))),
              eigen_index(given.layout().estimate), given.layout());
  return gradient;
}

VectorXd Cost::early_effect() const {
  VectorXd effect = VectorXd::Zero(R_.rows());
  MatrixXd x = predictor_.B;
  for (Index k = 0; k < std::min(x.rows(), eigen_index(design_.horizon.steps)); ++k) {
    const MatrixXd y = times(predictor_.C, x);
    effect += inner(y, times(Q_, y)).diagonal();
    x = times(predictor_.A, x);
  }
  return effect;
}

// The Riccati recursion in square-root form, a block at a time: the plain form would square the
// growth of an unstable mode within a block.
std::vector<MatrixXd> Cost::feedback(const VectorXd& price) const {
  const MatrixXd R = R_ + MatrixXd(price.asDiagonal());
  const std::vector<std::size_t>& blocks = design_.horizon.blocks;
  const Index inputs = predictor_.B.cols();
  MatrixXd to_go =
      terminal_ ? terminal_->root : times(square_root(Q_), beside(predictor_.C, predictor_.D));
  std::vector<MatrixXd> gains(blocks.size());
  std::size_t start = design_.horizon.steps;
  for (std::size_t b = blocks.size(); b-- > 0;) {
    start -= blocks[b];
    const MatrixXd U = block_residuals(start, blocks[b], R, to_go);
    const Index rest = U.cols() - inputs;
    // Any feedback gives the same controller, so a move that the cost leaves open may take none.
    const MatrixXd head = U.topLeftCorner(inputs, inputs);
    const VectorXd units = head.colwise().norm().transpose().cwiseMax(1e-300).cwiseInverse();
    gains[b] = units.asDiagonal() *
               times(pseudo_inverse(head * units.asDiagonal()), U.topRightCorner(inputs, rest));
    to_go = U.bottomRightCorner(U.rows() - inputs, rest);
  }
  return gains;
}

// The triangular U for which a block and all after it cost ½|U·(u, ξ)|².
MatrixXd Cost::block_residuals(std::size_t start, std::size_t length, const MatrixXd& R,
                               const MatrixXd& to_go) const {
  const Index inputs = predictor_.B.cols();
  const MatrixXd all = identity(inputs + predictor_.A.rows() + inputs);
  MatrixXd u = all.topRows(inputs);
  for (Index j = 0; j < inputs; ++j) u(j, j) = is_idle(j, start) ? 0 : 1;
  const MatrixXd Q_root = square_root(Q_);
  MatrixXd x = all.middleRows(inputs, predictor_.A.rows());
  MatrixXd U = above(times(square_root(S_), u - all.bottomRows(inputs)),
                     times(square_root(static_cast<double>(length) * R), u));
  for (std::size_t step = start; step < start + length; ++step) {
    const MatrixXd y = times(predictor_.C, x) + times(predictor_.D, u);
    if (weighs_output(step)) U = triangular_factor(above(U, times(Q_root, y)));
    x = times(predictor_.A, x) + times(predictor_.B, u);
  }
  return triangular_factor(above(U, times(to_go, above(x, u))));
}

}  // namespace dfgm::mpc
