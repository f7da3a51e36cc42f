// One controller carries on from another, without a bump.
#include <fmt/core.h>

#include <algorithm>

#include "dfgm/error.hpp"
#include "mpc/core.hpp"
#include "mpc/port.hpp"

namespace dfgm::mpc {
namespace {

using control::Workspace;

/// A scaled deviation of `from`, as one of `to`. Signal i is counted as in `Tables::signal_units`.
double converted(const Workspace& from, const Workspace& to, int i, double deviation) {
  return scaled(to.tables.signal_units[i], unscaled(from.tables.signal_units[i], deviation));
}

/// The values that stand in for an argument that is not usable.
void take_signals(const Workspace& other, Workspace* t) {
  const control::Shape& theirs = other.tables.shape;
  for (int k = 0; k < SHAPE.reference_steps * SHAPE.outputs; ++k) {
    const int i = k % SHAPE.outputs;
    t->zeta[SHAPE.references_at + k] =
        converted(other, *t, OUTPUT_UNITS + i, other.zeta[theirs.references_at + i]);
  }
  for (int k = 0; k < SHAPE.disturbance_steps * SHAPE.disturbances; ++k) {
    const int i = k % SHAPE.disturbances;
    t->known[SHAPE.estimates + SHAPE.inputs + i] = t->zeta[SHAPE.disturbances_at + k] =
        converted(other, *t, DISTURBANCE_UNITS + i, other.zeta[theirs.disturbances_at + i]);
  }
}

/// An input that is older than any that `other` knows gets the oldest.
void take_past_inputs(const Workspace& other, Workspace* t) {
  const auto& mine = t->tables.past;
  const auto& theirs = other.tables.past;
  for (std::size_t k = 0; k < mine.size(); ++k) {
    const int j = static_cast<int>(mine[k].input);
    double value = other.known[other.tables.shape.estimates + j];
    for (std::size_t i = 0; i < theirs.size(); ++i) {
      if (theirs[i].input != mine[k].input || theirs[i].age > mine[k].age) continue;
      value = other.known[other.tables.shape.own_states + i];
    }
    t->known[SHAPE.own_states + k] = converted(other, *t, j, value);
  }
}

/// Where the states are alike, a copy is the best guess for what the outputs do not show.
void guess_estimate(const Workspace& other, Workspace* t) {
  const control::Shape& theirs = other.tables.shape;
  if (SHAPE.estimates != theirs.estimates || SHAPE.own_states != theirs.own_states ||
      SHAPE.is_reduced || theirs.is_reduced) {
    return;
  }
  std::copy_n(other.known.begin(), SHAPE.estimates, t->known.begin());
  for (int i = 0; i < SHAPE.states; ++i) {
    t->known[i] += other.tables.signal_units[STATE_UNITS + i].offset - UNIT(STATE_UNITS + i).offset;
  }
}

/// Moves the estimate to one that predicts the same outputs.
void match_response(const Workspace& other, Workspace* t) {
  double* wanted = t->wanted.data();
  qp::simd::multiply(other.response, other.known.data(), 1, nullptr, wanted);
  for (int k = 0; k < static_cast<int>(t->response.rows()); ++k) {
    wanted[k] = converted(other, *t, OUTPUT_UNITS + k % SHAPE.outputs, wanted[k]);
  }
  // The second pass takes out most of what the ridge held back.
  for (int pass = 0; pass < 2; ++pass) {
    qp::simd::multiply(t->response, PLACE(known), -1, wanted, PLACE(mismatch));
    APPLY(matching, PLACE(mismatch), PLACE(known), PLACE(next));
    keep_if_finite(t);
  }
}

}  // namespace

void Core::take_over(const Core& other) {
  const Model& mine = design().model;
  const Model& theirs = other.design().model;
  if (mine.B.cols() != theirs.B.cols() || mine.C.rows() != theirs.C.rows() ||
      mine.E.cols() != theirs.E.cols() || mine.sample_time != theirs.sample_time) {
    const auto describe = [](const Model& model) {
      return fmt::format("{} inputs, {} outputs and {} disturbances at {} s", model.B.cols(),
                         model.C.rows(), model.E.cols(), model.sample_time);
    };
    throw Error(fmt::format("a controller with {} cannot take over from one with {}",
                            describe(mine), describe(theirs)));
  }
  if (&other == this) return;
  const qp::FloatingPointMode mode;
  in_force_.take_over(other.in_force_);
  put_in_force();
  reset(other.work_->move);
  guess_estimate(*other.work_, work_.get());
  take_past_inputs(*other.work_, work_.get());
  take_signals(*other.work_, work_.get());
  work_->started[0] = other.work_->started[0];
  match_response(*other.work_, work_.get());
}

}  // namespace dfgm::mpc
