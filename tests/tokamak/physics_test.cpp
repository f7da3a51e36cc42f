// The derived plant against other codes' figures, and against equilibria solved afresh.
#include "tokamak/common.hpp"
#include "tokamak/conductors.hpp"
#include "tokamak/equilibrium.hpp"
#include "tokamak/full_plant.hpp"
#include "tokamak/open_loop.hpp"

namespace dfgm::tokamak {
namespace {

constexpr Index iter_circuits = 11;

/// The value also goes to the test's XML report.
void expect_within(const std::string& name, double value, double reference, double percent) {
  ::testing::Test::RecordProperty(name, std::to_string(value));
  EXPECT_NEAR(value, reference, percent / 100 * reference) << name;
}

struct Derived {
  explicit Derived(Machine description) : machine(std::move(description)), magnetics(machine) {}

  [[nodiscard]] std::vector<Gap> gaps(const Plasma& plasma) const {
    return cross_section_of(machine, magnetics.grid(), plasma).gaps;
  }
  [[nodiscard]] Response response(const Moment& moment, const Plasma& plasma) const {
    return linearise(magnetics, machine.shape, moment, plasma, gaps(plasma));
  }
  [[nodiscard]] OpenLoop plant(const Response& response) const {
    return open_loop_of(magnetics, response, VectorXd::Zero(iter_circuits));
  }

  /// With these currents, and as much of PF2 + PF3 − PF4 − PF5 as holds the centroid's height.
  [[nodiscard]] Equilibrium held_at(double height, const VectorXd& currents, const Moment& moment,
                                    const Plasma& start) const {
    VectorXd lift = VectorXd::Zero(currents.size());
    lift(6) = lift(7) = 100;
    lift(8) = lift(9) = -100;
    VectorXd now = currents;
    return settle(magnetics, machine.shape, moment, start,
                  [&](const VectorXd& own, const Plasma& last) {
                    const auto height_with = [&](const VectorXd& I) {
                      return plasma_in(own + times(magnetics.M_pc(), I), magnetics.grid(),
                                       machine.shape, moment, last)
                          .centroid_height();
                    };
                    const double reached = height_with(now);
                    now += (height - reached) / (height_with(now + lift) - reached) * lift;
                    return now;
                  });
  }

  Machine machine;
  Magnetics magnetics;
};

TEST(Inductance, MatchesTheEllipticIntegrals) {
  for (const Point place : {Point{2.001, 0}, Point{2.5, 1}, Point{0.3, -4}, Point{12, 9}}) {
    const double k = std::sqrt(8 * place.R / (std::pow(2 + place.R, 2) + place.Z * place.Z));
    const double expected = mu0 * std::sqrt(2 * place.R) *
                            ((2 / k - k) * std::comp_ellint_1(k) - 2 / k * std::comp_ellint_2(k));
    EXPECT_NEAR(inductance(Filament{{2, 0}}, place), expected, 1e-8 * expected);
  }
}

TEST(Inductance, OfItersCoils) {
  const Machine machine = read_machine({});
  const auto self = [&machine](std::size_t index) {
    const Conductor coil = conductor_of(machine.circuits[index], machine.mesh);
    return inductance(coil, coil);
  };
  expect_within("CS3U", self(0), 0.759, 1);
  expect_within("CS1", self(2), 1.977, 1);
  expect_within("PF1", self(5), 0.703, 1);
  expect_within("PF6", self(10), 2.390, 1);
}

void check_vessel(const Magnetics& magnetics) {
  const Index loops = magnetics.M_cc().rows() - iter_circuits - 1;
  const VectorXd conductances = magnetics.resistances().tail(loops).cwiseInverse();
  expect_within("vessel_resistance", 1e6 / conductances.sum(), 7.30, 5);
  Vector constants;
  for (const std::complex<double> value : mpc::eigenvalues(
           conductances.asDiagonal() * magnetics.M_cc().bottomRightCorner(loops, loops))) {
    constants.push_back(value.real());
  }
  std::ranges::sort(constants, std::greater{});
  expect_within("first_time_constant", constants[0], 0.571, 5);
  expect_within("second_time_constant", constants[1], 0.300, 5);
  expect_within("third_time_constant", constants[2], 0.220, 5);
}

void check_against_create_l(const Derived& iter) {
  const Vector kiloamperes{-2.47, -24.5, -43.3, -15.0, -16.8, -6.28,
                           -14.9, -18.1, -25.9, -9.17, 7.74};
  Moment moment{"", 8.818e6, 0.205, 1.36, {}};
  VectorXd currents = VectorXd::Zero(iter.magnetics.M_cc().rows());
  for (Index j = 0; j < iter_circuits; ++j) {
    currents(j) = 1e3 * kiloamperes[j];
    moment.programme.push_back(currents(j) * iter.machine.circuits[j].coils[0].turns);
  }
  const Plasma start = shaped_equilibrium(iter.machine, iter.magnetics, moment).plasma;
  const Plasma plasma = iter.held_at(0.444, currents, moment, start).plasma;
  expect_within("t3", plasma.t3, 1, 10);
  const Response response = linearise(iter.magnetics, iter.machine.shape, moment, plasma, {});
  expect_within("create_l_growth_rate", growth_rate(iter.plant(response).A), 10.97, 15);
}

/// How far the boundary has moved inwards along a gap's normal.
double widening(const Gap& gap, const Grid& grid, const Plasma& plasma) {
  Point point = gap.boundary;
  for (int iteration = 0; iteration < 6; ++iteration) {
    point = point - (grid.stencil(point).of(plasma.flux) - plasma.x_flux) /
                        dot(gap.normal, grid.gradient(plasma.flux, point)) * gap.normal;
  }
  return dot(gap.boundary - point, gap.normal);
}

VectorXd linked_flux(const Magnetics& magnetics, const Equilibrium& equilibrium) {
  return times(magnetics.M_cc(), equilibrium.currents) +
         inner(magnetics.M_pc(), node_currents(equilibrium.plasma, magnetics.grid()));
}

/// Changes one cause, as a column of `Response` counts them, and solves the equilibrium afresh.
void check_linearisation(const Derived& iter, const Equilibrium& base, const Response& response,
                         Index cause, double size) {
  SCOPED_TRACE(cause);
  const Index n = base.currents.size();
  VectorXd change = VectorXd::Zero(n + 3);
  change(cause) = size;
  Moment moment = iter.machine.moments.back();
  const double Ip = moment.plasma_current;
  moment.plasma_current += change(n);
  moment.beta_p = (moment.beta_p * Ip + change(n + 1)) / moment.plasma_current;
  moment.li = (moment.li * Ip + change(n + 2)) / moment.plasma_current;
  const Equilibrium moved = iter.held_at(base.plasma.centroid_height() + 0.005,
                                         base.currents + change.head(n), moment, base.plasma);
  change.head(n) = moved.currents - base.currents;

  Vector solved;
  for (const Gap& gap : iter.gaps(base.plasma)) {
    solved.push_back(widening(gap, iter.magnetics.grid(), moved.plasma));
  }
  const double error = (times(response.gaps, change) - view(solved)).norm() / view(solved).norm();
  ::testing::Test::RecordProperty("gap_error_" + std::to_string(cause), std::to_string(error));
  ::testing::Test::RecordProperty("gap_change_" + std::to_string(cause),
                                  std::to_string(view(solved).cwiseAbs().maxCoeff()));
  EXPECT_GT(view(solved).cwiseAbs().maxCoeff(), 0.01);
  EXPECT_LT(error, 0.012);
  EXPECT_NEAR(times(response.height, change)(0, 0), 0.005, 5e-4);
  // What the conductors' own currents link is linear anyway, so it does not count.
  const VectorXd flux = linked_flux(iter.magnetics, moved) - linked_flux(iter.magnetics, base);
  EXPECT_LT((times(response.flux, change).topRows(n) - flux).norm(),
            0.02 * (flux - times(iter.magnetics.M_cc(), change.head(n))).norm());
}

void check_last_equilibrium(const Derived& iter, const Equilibrium& last,
                            const Response& response) {
  const VectorXd i = node_currents(last.plasma, iter.magnetics.grid()) / 15e6;
  expect_within("plasma_inductance", 1e6 * i.dot(iter.magnetics.plasma_flux(i)), 11.90, 3);
  const Index n = last.currents.size();
  check_linearisation(iter, last, response, 2, 1.5e3);       // CS1
  check_linearisation(iter, last, response, 7, 300);         // PF3
  check_linearisation(iter, last, response, 30, 50e3);       // a loop of the vessel
  check_linearisation(iter, last, response, n, 60e3);        // Ip
  check_linearisation(iter, last, response, n + 1, -3e5);    // βp
  check_linearisation(iter, last, response, n + 2, -1.5e5);  // li
}

TEST(IterPlant, PassesTheChecks) {
  if (testing::full_iter_is_slow) GTEST_SKIP() << testing::full_iter_reason;
  const Derived iter(read_machine({}));
  check_vessel(iter.magnetics);
  check_against_create_l(iter);
  const Vector growth_rates{10.6, 5.0, 6.8};
  ASSERT_EQ(iter.machine.moments.size(), 3);
  for (std::size_t k = 0; k < 3; ++k) {
    const Moment& moment = iter.machine.moments[k];
    const Equilibrium found = shaped_equilibrium(iter.machine, iter.magnetics, moment);
    EXPECT_NEAR(found.plasma.i.sum(), 15e6, 1e-3);
    EXPECT_LT(length(found.plasma.x_point - iter.machine.shape.x_point), 0.07);
    const Response response = iter.response(moment, found.plasma);
    expect_within("growth_rate_" + moment.name, growth_rate(iter.plant(response).A),
                  growth_rates[k], 15);
    if (k == 2) check_last_equilibrium(iter, found, response);
  }
}

// The fall is so large that the fast supply clips.
TEST(FullPlant, EqualsPlainShortSteps) {
  ScratchFolder folder;
  const Derived iter(read_machine(folder.write("coarse.toml", coarse_iter_text())));
  const Moment& moment = iter.machine.moments.back();
  const OpenLoop open = iter.plant(
      iter.response(moment, shaped_equilibrium(iter.machine, iter.magnetics, moment).plasma));
  Event event = events_at(iter.machine.events, moment).front();
  event.displacement = -0.2;
  const Lifted lifted = lift(open, iter.machine);
  FullPlant plant(iter.machine, moment, open, lifted, Vector(30, 0.08),
                  {identity(open.C.rows()), Vector(open.C.rows())}, event);
  const Vector kilovolts{1, -1, 2, 0, 0.5, -2, 1, 3, -3, 0.2, 1};
  for (int k = 0; k < 3; ++k) plant.advance(kilovolts);

  const mpc::System system = with_supplies(open, iter.machine);
  const MatrixXd rates = beside(system.A, beside(system.B, system.E));
  const MatrixXd step =
      mpc::exponential(1e-3 * above(rates, zeros(14, rates.cols()))).topRows(rates.rows());
  MatrixXd x = above(displaced_state(open, -0.2), zeros(12, 1));
  MatrixXd y;
  Vector commands{0, 0};
  double height = -0.2;
  Vector narrowest;  // every 10 ms
  for (int k = 0; k <= 300; ++k) {
    const ProfileChange change = k == 0 ? ProfileChange{} : event.change(k * 1e-3);
    const MatrixXd w = 15e6 * view(Vector{change.beta_p, change.li});
    y = times(system.C, x) + times(system.F, w);
    if (k % 10 == 0 && k < 300) narrowest.push_back(0.08 + y.bottomRows(30).minCoeff());
    commands.push_back(0.03 * y(11, 0) - 1500 * (y(12, 0) - height) / 1e-3);
    height = y(12, 0);
    const MatrixXd u =
        above(1e3 * view(kilovolts), view(Vector{std::clamp(commands[k], -2300.0, 2300.0)}));
    x = times(step, above(x, above(u, w)));
  }
  EXPECT_GT(std::ranges::max(commands), 2300);
  EXPECT_NEAR(plant.narrowest_gap(), std::ranges::min(narrowest), 1e-8);
  const auto contact = std::ranges::find_if(narrowest, [](double gap) { return gap <= 0; });
  EXPECT_NE((contact - narrowest.begin()) % 10, 0) << ::testing::PrintToString(narrowest);
  EXPECT_NEAR(plant.contact_time(), 0.01 * static_cast<double>(contact - narrowest.begin()), 1e-9);
  for (Index i = 0; i < y.rows(); ++i) {
    EXPECT_NEAR(plant.outputs()[i], y(i, 0), 1e-7 * std::abs(y(i, 0))) << i;
  }
}

}  // namespace
}  // namespace dfgm::tokamak
