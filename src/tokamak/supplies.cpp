// What lies between the controller and the coils.
#include "io/errors.hpp"
#include "tokamak/open_loop.hpp"

namespace dfgm::tokamak {

mpc::System with_supplies(const OpenLoop& plant, const Machine& machine) {
  const Index count = plant.B.cols();
  const Index states = plant.A.rows();
  MatrixXd speed = identity(count) / machine.stabilisation.circuit.lag;
  for (Index j = 0; j < plant.circuits(); ++j) speed(j, j) = 1 / machine.circuits[j].lag;
  return {.A = above(beside(plant.A, plant.B), beside(zeros(count, states), -speed)),
          .B = above(zeros(states, count), speed),
          .C = beside(plant.C, plant.D),
          .D = plant.D,
          .E = above(plant.E, zeros(count, 2)),
          .F = plant.F};
}

mpc::System stabilised(const OpenLoop& plant, const Machine& machine) {
  const Stabilisation& loop = machine.stabilisation;
  const mpc::System open = with_supplies(plant, machine);
  const Index n = open.A.rows();
  const Index circuits = plant.circuits();
  // Two more states: the filtered height, and the command behind a lag of half the delay. The
  // delayed command is twice that state less the command.
  const MatrixXd C = beside(open.C, zeros(open.C.rows(), 2));
  const MatrixXd filtered = beside(zeros(1, n), MatrixXd::Identity(1, 2));
  const MatrixXd lagged = beside(zeros(1, n + 1), identity(1));
  const MatrixXd velocity = (C.row(plant.height_row()) - filtered) / loop.step;
  const MatrixXd command =
      loop.current_gain * C.row(plant.vs_current_row()) - loop.velocity_gain * velocity;
  const MatrixXd driven =
      beside(open.A, zeros(n, 2)) + times(open.B.col(circuits), 2 * lagged - command);
  const MatrixXd A = above(driven, above(velocity, 2 / loop.delay * (command - lagged)));
  if (const double rate = growth_rate(A); rate > 1e-3) {
    io::fail("the vertical stabilisation leaves a mode that grows at {:.3g}/s", rate);
  }
  return {.A = A,
          .B = above(open.B.leftCols(circuits), zeros(2, circuits)),
          .C = C,
          .D = open.D.leftCols(circuits),
          .E = zeros(n + 2, 0),
          .F = zeros(C.rows(), 0)};
}

}  // namespace dfgm::tokamak
