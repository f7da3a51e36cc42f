// The time of an exact solve by the count of gradient iterations before the active-set method, on
// seeded problems with m = 3n. Warm: after a sample whose q differs by 1 %.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <optional>

#include "qp/gradient/cpu.hpp"
#include "solver/engine.hpp"
#include "support/draws.hpp"
#include "support/planted.hpp"

namespace {

using dfgm::solver::Engine;
using dfgm::testing::Planted;

double milliseconds(Engine& engine, const Planted& qp, bool warm) {
  dfgm::testing::Draws draws(1);
  dfgm::Vector q = qp.q;
  for (double& entry : q) entry *= draws.between(0.99, 1.01);
  const std::size_t repeats = std::max<std::size_t>(1, 400'000 / q.size() / q.size());
  std::clock_t spent = 0;
  for (std::size_t k = 0; k < repeats; ++k) {
    engine.reset();
    if (warm) {
      engine.warm_start(qp.y);
      engine.solve(qp.q, qp.l, qp.u);
    }
    const std::clock_t start = std::clock();
    engine.solve(q, qp.l, qp.u);
    spent += std::clock() - start;
  }
  return 1e3 * static_cast<double>(spent) / CLOCKS_PER_SEC / static_cast<double>(repeats);
}

}  // namespace

int main() {
  constexpr std::array<std::optional<int>, 5> counts{0, 16, 64, 256, std::nullopt};
  fmt::print("{:>5} {:>7} {:>6} {:>9} {:>9} {:>9} {:>9} {:>9}  (ms)\n", "n", "active", "start", 0,
             16, 64, 256, "default");
  for (const std::size_t n : {50U, 400U, 1200U}) {
    for (const std::size_t active : {n / 5, 7 * n / 10}) {
      const Planted qp = dfgm::testing::plant({.n = n, .m = 3 * n, .active = active});
      const auto plan = dfgm::qp::make_plan(qp.problem);
      Engine engine(plan, {.backend = dfgm::Backend::cpu},
                    dfgm::cpu::make_backend(*plan, dfgm::Precision::f64));
      for (const bool warm : {false, true}) {
        fmt::print("{:>5} {:>7} {:>6}", n, active, warm ? "warm" : "cold");
        for (const std::optional<int> count : counts) {
          engine.set_lead_in(count ? std::optional(dfgm::solver::LeadIn{*count}) : std::nullopt);
          fmt::print(" {:>9.3g}", milliseconds(engine, qp, warm));
        }
        fmt::print("\n");
      }
    }
  }
}
