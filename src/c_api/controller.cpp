#include <algorithm>

#include "c_api/config.hpp"
#include "mpc/complete.hpp"
#include "mpc/core.hpp"

namespace {

const dfgm::Design& checked_design(const dfgm_config& config) {
  if (!config.has_time_base) {
    dfgm::mpc::require_sampled_look(dfgm::mpc::completed(config.design.model).A, "model");
  }
  return config.design;
}

}  // namespace

struct dfgm_controller {
  using Array = dfgm::c_api::Array;

  explicit dfgm_controller(const dfgm_config& config)
      : core(checked_design(config), config.settings) {
    const dfgm::Design& design = core.design();
    const dfgm::Model& model = design.model;
    sizes = {.states = model.A.rows(),
             .inputs = model.B.cols(),
             .outputs = model.C.rows(),
             .disturbances = model.E.cols(),
             .measurements = design.estimator ? model.C.rows() : model.A.rows(),
             .horizon = design.horizon.steps,
             .sample_time = model.sample_time};
    publish(core.last());
  }

  void publish(const dfgm::Step& step) noexcept {
    last = {dfgm::c_api::to_c(step.status), step.iterations, step.rate_relaxed, step.fallback,
            step.error_bound};
  }

  /// The plant moves on whatever the arguments, so one that is refused only counts as missing.
  dfgm_code step(const Array& measurement, const Array& reference, const Array& applied,
                 const Array& disturbance, double* move) noexcept {
    bool accepted = true;
    const auto take = [&](const Array& array, size_t width, size_t least, size_t most) {
      if (message.accepts(array, width, least, most)) return std::span(array.data, array.length);
      accepted = false;
      return std::span<const double>();
    };
    const dfgm::mpc::Layout& layout = core.blueprint().condensed.layout;
    const auto y = take(measurement, sizes.measurements, 1, 1);
    const auto r = take(reference, sizes.outputs, 1, layout.reference_steps);
    const auto u = take(applied, sizes.inputs, 0, 1);
    const auto v = take(disturbance, sizes.disturbances, 1, layout.disturbance_steps);
    std::ranges::copy(core.step(y, r, {.applied = u, .disturbance = v}), move);
    publish(core.last());
    return accepted ? DFGM_OK : refuse();
  }

  dfgm_code refuse() noexcept {
    last.status = DFGM_INVALID_INPUT;
    return DFGM_ERROR_ARGUMENT;
  }

  /// Runs work that starts the controller afresh.
  template <class Work>
  dfgm_code restart(const Work& work) noexcept {
    return message.guard(DFGM_ERROR_ARGUMENT, [&] {
      work();
      publish(core.last());
    });
  }

  dfgm::mpc::Core core;
  dfgm_sizes sizes{};
  dfgm_step last{};
  dfgm_prediction prediction{};
  dfgm::c_api::Message message;
};

dfgm_code dfgm_controller_create(dfgm_config* config, dfgm_controller** controller) {
  if (controller != nullptr) *controller = nullptr;
  if (config == nullptr) return DFGM_ERROR_ARGUMENT;
  return config->create("controller", config->solver_key, controller);
}

void dfgm_controller_free(dfgm_controller* controller) { delete controller; }

const char* dfgm_controller_message(const dfgm_controller* controller) {
  return controller == nullptr ? "controller is NULL" : controller->message.text();
}

dfgm_code dfgm_controller_step(dfgm_controller* controller, const double* measurement,
                               size_t measurement_length, const double* reference,
                               size_t reference_length, double* move, size_t move_length) {
  return dfgm_controller_step_with(controller, measurement, measurement_length, reference,
                                   reference_length, nullptr, 0, nullptr, 0, move, move_length);
}

dfgm_code dfgm_controller_step_with(dfgm_controller* controller, const double* measurement,
                                    size_t measurement_length, const double* reference,
                                    size_t reference_length, const double* applied,
                                    size_t applied_length, const double* disturbance,
                                    size_t disturbance_length, double* move, size_t move_length) {
  if (controller == nullptr) return DFGM_ERROR_ARGUMENT;
  if (!controller->message.accepts({"move", move, move_length}, controller->sizes.inputs)) {
    controller->publish({});
    return controller->refuse();
  }
  return controller->step(
      {"measurement", measurement, measurement_length}, {"reference", reference, reference_length},
      {"applied", applied, applied_length}, {"disturbance", disturbance, disturbance_length}, move);
}

const dfgm_sizes* dfgm_controller_sizes(const dfgm_controller* controller) {
  return controller == nullptr ? nullptr : &controller->sizes;
}

const dfgm_step* dfgm_controller_last(const dfgm_controller* controller) {
  return controller == nullptr ? nullptr : &controller->last;
}

const dfgm_prediction* dfgm_controller_prediction(dfgm_controller* controller) {
  if (controller == nullptr) return nullptr;
  const dfgm::Prediction& prediction = controller->core.prediction();
  controller->prediction = {prediction.inputs.data(), prediction.outputs.data()};
  return &controller->prediction;
}

dfgm_code dfgm_controller_reset(dfgm_controller* controller, const double* input,
                                size_t input_length, const double* state, size_t state_length) {
  if (controller == nullptr ||
      !controller->message.accepts({"input", input, input_length}, controller->sizes.inputs, 0) ||
      !controller->message.accepts({"state", state, state_length}, controller->sizes.states, 0)) {
    return DFGM_ERROR_ARGUMENT;
  }
  return controller->restart([&] {
    controller->core.reset({input, input_length}, {state, state_length});
  });
}

dfgm_code dfgm_controller_set_limits(dfgm_controller* controller, const dfgm_config* config) {
  if (controller == nullptr) return DFGM_ERROR_ARGUMENT;
  dfgm::c_api::Message& message = controller->message;
  if (config == nullptr) return message.refuse_null("config");
  if (config->fault != DFGM_OK) return message.fail(config->fault, config->message.text());
  if (config->controller_key.empty()) {  // it would lift every limit
    return message.fail(DFGM_ERROR_ARGUMENT, "config holds no key of a controller");
  }
  return message.guard(DFGM_ERROR_ARGUMENT,
                       [&] { controller->core.set_limits(config->design.limits); });
}

dfgm_code dfgm_controller_take_over(dfgm_controller* controller, const dfgm_controller* other) {
  if (controller == nullptr) return DFGM_ERROR_ARGUMENT;
  if (other == nullptr) return controller->message.refuse_null("other");
  return controller->restart([&] { controller->core.take_over(other->core); });
}
