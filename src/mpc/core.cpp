#include "mpc/core.hpp"

#include <algorithm>

#include "mpc/bounds.hpp"
#include "mpc/checks.hpp"
#include "mpc/engines.hpp"
#include "mpc/port.hpp"

namespace dfgm {

static_assert(control::PLAN_UNVERIFIED == static_cast<int>(Status::budget_spent) &&
              control::PLAN_INFEASIBLE == static_cast<int>(Status::infeasible) &&
              control::PLAN_DEVICE_ERROR == static_cast<int>(Status::device_error));

namespace mpc {
namespace {

control::Argument argument(std::span<const double> values) {
  return {values.data(), static_cast<int>(std::min<std::size_t>(values.size(), INT32_MAX))};
}

}  // namespace

Core::Core(const Design& design, const Settings& settings)
    : Core(std::make_shared<const Blueprint>(make_blueprint(design)), settings) {}

Core::Core(std::shared_ptr<const Blueprint> blueprint, const Settings& settings,
           std::unique_ptr<qp::BackendInterface> backend)
    : blueprint_(std::move(blueprint)),
      in_force_(design(), blueprint_->condensed.rows),
      prediction_{Matrix(design().horizon.steps, design().model.B.cols()),
                  Matrix(design().horizon.steps, design().model.C.rows())} {
  const Plans& plans = plans_of(*blueprint_);
  auto engine = backend ? std::make_unique<solver::Engine>(plans.own, settings, std::move(backend))
                        : std::make_unique<solver::Engine>(plans.own, settings);
  if (!design().learned_start.layers.empty())
    engine->supply_starts(network_of(blueprint_->condensed, start_of(*blueprint_)));
  Settings chosen = engine->settings();
  // NOLINTNEXTLINE(modernize-make-unique): it cannot fill an aggregate everywhere
  work_.reset(new control::Workspace{controller_tables(*blueprint_, chosen, engine->tolerance())});
  control::Workspace* t = work_.get();
  SHAPE.has_backup |= chosen.backend != Backend::cpu && chosen.backend != Backend::reference;
  chosen.backend = Backend::cpu;
  chosen.device.reset();
  chosen.kernel = Kernel::automatic;
  chosen.resident = false;
  if (SHAPE.has_backup) t->backup = std::make_unique<solver::Engine>(plans.softened, chosen);
  t->result = &engine->result();
  t->engine = std::move(engine);
  t->maps = &*blueprint_->condensed.problem.parameters;
  put_in_force();
  reset();
}

Core::~Core() = default;

std::span<const double> Core::step(std::span<const double> measurement,
                                   std::span<const double> reference,
                                   const StepInputs& more) noexcept {
  const qp::FloatingPointMode mode;
  control::Workspace* t = work_.get();
  const bool valid = begin_step(t, {argument(measurement), argument(reference),
                                    argument(more.disturbance), argument(more.applied)});
  const bool was_relaxed = std::ranges::count(t->widened, 1) > 0;
  const bool relaxed = reconcile(t);
  if (relaxed || was_relaxed) t->imposed = -1;
  const bool has_target = SHAPE.target_steps == 0 || shift_targets(t);
  const control::Planning plan = make_plan(t);
  const bool is_planned = finish_step(t, plan.has_plan);
  last_ = {.status = valid ? static_cast<Status>(plan.first.status) : Status::invalid_input,
           .iterations = plan.first.iterations,
           .rate_relaxed = relaxed,
           .fallback = plan.is_fallback || !has_target || !is_planned};
  if (!plan.is_fallback) last_.error_bound = t->result->error_bound;
  is_shortened_ = plan.steps != control::ALL_STEPS;
  return t->move;
}

const Prediction& Core::prediction(std::span<const double> zeta) noexcept {
  const qp::FloatingPointMode mode;
  predict(work_.get(), zeta.data(), prediction_.inputs.data(), prediction_.outputs.data());
  return prediction_;
}

void Core::reset(std::span<const double> input, std::span<const double> state) {
  const Model& model = design().model;
  check_vector("the previous input", input, {model.B.cols(), "input"});
  check_vector("the initial state", state, {model.A.rows(), "state"});
  restart(work_.get(), argument(input), argument(state));
  work_->engine->reset();
  if (work_->backup) work_->backup->reset();
  last_ = {};
}

void Core::set_limits(const Limits& limits) {
  in_force_.set(limits);
  put_in_force();
}

void Core::put_in_force() noexcept {
  control::Workspace* t = work_.get();
  for (int i = 0; i < std::ssize(t->limits); ++i) {
    t->limits[i] = with_reserve(t, i, interval_of(t->tables.limit_rows[i], limits()));
  }
  bound_all_rows(t);
  t->imposed = -1;
}

Memory Core::memory() const {
  const control::Workspace* t = work_.get();
  Memory memory{{t->zeta.data(), t->zeta.data() + SHAPE.shifts_at},
                t->move,
                {t->known.data(), t->known.data() + t->transition.cols()},
                engine().next_start(),
                last_,
                t->tables.to_model,
                in_force_.origins()};
  memory.zeta.push_back(1);
  memory.observer.back() = t->started[0];
  return memory;
}

void Core::resume(Memory saved) {
  control::Workspace* t = work_.get();
  saved = carried_into(*blueprint_, std::move(saved));
  if (!saved.origins.empty()) in_force_.resume(saved.origins);
  reset();
  t->engine->resume(saved.multipliers);
  std::copy_n(saved.observer.begin(), saved.observer.size() - 1, t->known.begin());
  t->started[0] = saved.observer.back() != 0;
  std::copy_n(saved.zeta.begin(), SHAPE.shifts_at, t->zeta.begin());
  std::ranges::copy(saved.move, t->move.begin());
  last_ = saved.last;
}

const control::Tables& Core::tables() const noexcept { return work_->tables; }
const solver::Engine& Core::engine() const noexcept { return *work_->engine; }
const solver::Engine* Core::backup() const noexcept { return work_->backup.get(); }
std::span<const double> Core::multipliers() const noexcept { return work_->result->y; }
std::span<const double> Core::l() const noexcept { return work_->l; }
std::span<const double> Core::u() const noexcept { return work_->u; }

std::span<const double> Core::zeta() const noexcept {
  return std::span(work_->zeta).first(work_->first_move.cols());
}

std::span<const double> Core::theta() const noexcept {
  const control::Shape& shape = tables().shape;
  return zeta().subspan(shape.variables, shape.one_at - shape.variables);
}

std::span<const double> Core::variables() const noexcept {
  return zeta().first(tables().shape.variables);
}

Bounds design_bounds(const Blueprint& blueprint) {
  control::Workspace work{controller_tables(blueprint, {.iterations = 0}, 0)};
  bound_all_rows(&work);
  return {work.l, work.u};
}

}  // namespace mpc
}  // namespace dfgm
