#pragma once

#include <memory>
#include <mutex>

#include "dfgm/design.hpp"
#include "mpc/condensed.hpp"

namespace dfgm::qp {
struct Plan;
}

namespace dfgm::mpc {

/// `automatic` prestabilises where plain condensing gives an ill-conditioned Hessian. The
/// controller is the same either way.
enum class Prestabilise { automatic, never, always };

/// See `plans_of`.
struct Plans {
  std::shared_ptr<const qp::Plan> own{};
  /// With the hard limits on outputs and combinations made soft; `own` again if there are none.
  std::shared_ptr<const qp::Plan> softened{};
  std::mutex mutex{};
};

/// All that set-up derives from a design. A copy shares the plans, so its QP must stay as it is.
struct Blueprint {
  Design design;  ///< completed
  Condensed condensed;
  control::Observer observer;
  std::shared_ptr<Plans> plans = std::make_shared<Plans>();
};

/// Throws `FieldError` on a bad design.
Blueprint make_blueprint(const Design& design, Prestabilise choice = Prestabilise::automatic);

/// The signs of reduced states depend on rounding. So a network that is stored takes the model's
/// own states in their place in θ. Without a reduction, both of these change nothing.
LearnedStart for_model_states(const Blueprint& blueprint, LearnedStart start);
/// The design's network, for θ.
LearnedStart start_of(const Blueprint& blueprint);

/// The design with other limits and the same filter, whose default depends on the inputs' limits.
Design with_limits(Design design, Limits limits);

}  // namespace dfgm::mpc
