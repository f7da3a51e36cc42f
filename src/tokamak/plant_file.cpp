// A linear plant in an NPZ, MAT or JSON file.
#include "io/errors.hpp"
#include "io/model_table.hpp"
#include "io/output.hpp"
#include "tokamak/open_loop.hpp"

namespace dfgm::tokamak {
namespace {

constexpr double plant_format = 1;
constexpr Index max_plant_states = 2000;

/// A vector may be a row or a column.
MatrixXd plant_matrix(const io::Arrays& arrays, const char* name, Index rows, Index cols) {
  const io::Array& array = arrays.at(name);
  const bool flipped = cols == 1 && array.rows() == 1 && eigen_index(array.cols()) == rows;
  if (!flipped && (eigen_index(array.rows()) != rows || eigen_index(array.cols()) != cols)) {
    io::fail("{} is {} x {}, but the machine needs {} x {}", name, array.rows(), array.cols(), rows,
             cols);
  }
  const Matrix values = arrays.values(name);
  if (!view(values).allFinite()) io::fail("{} has an entry that is not finite", name);
  return flipped ? MatrixXd(view(values).transpose()) : MatrixXd(view(values));
}

OpenLoop plant_from(const io::Arrays& arrays, const Machine& machine, const VectorXd& currents) {
  if (arrays.has("format") && plant_matrix(arrays, "format", 1, 1)(0, 0) != plant_format) {
    io::fail("format must be {}", plant_format);
  }
  const Index states = eigen_index(arrays.at("A").rows());
  if (states == 0 || states > max_plant_states) {
    io::fail("A has {} states, but must have from 1 to {}", states, max_plant_states);
  }
  const Index circuits = currents.size();
  const Index gaps = eigen_index(machine.gaps.count);
  const Index outputs = circuits + 3 + gaps;
  OpenLoop plant{{.A = plant_matrix(arrays, "A", states, states),
                  .B = plant_matrix(arrays, "B", states, circuits + 1),
                  .C = plant_matrix(arrays, "C", outputs, states),
                  .D = zeros(outputs, circuits + 1),
                  .E = plant_matrix(arrays, "E", states, 2),
                  .F = plant_matrix(arrays, "F", outputs, 2)},
                 currents,
                 {}};
  if (arrays.has("D") && !plant_matrix(arrays, "D", outputs, circuits + 1).isZero(0)) {
    io::fail("D must be zero: a voltage changes no current at once");
  }
  if (arrays.has("currents")) plant.currents = plant_matrix(arrays, "currents", circuits, 1);
  if (arrays.has("gap_gain")) plant.gap_gain = plant_matrix(arrays, "gap_gain", gaps, circuits);
  return plant;
}

io::OutputArray named_array(const char* name, const MatrixXd& values) {
  return io::OutputArray::of(name, to_matrix(values));
}

}  // namespace

OpenLoop read_plant(const std::filesystem::path& path, const Machine& machine,
                    const VectorXd& circuit_currents) {
  const io::ModelFile file = io::read_model_file(path);
  return io::within(path.string(), [&] {
    if (file.is_continuous == false || any_nonzero(file.model.input_delay) ||
        any_nonzero(file.model.offset))
      io::fail(
          "has a sample time, a delay or an offset, but the plant must be continuous and have "
          "none");
    const io::Arrays all = io::read_arrays(path);
    return plant_from(all.under(all.prefix_of({"A"})), machine, circuit_currents);
  });
}

void write_plant(const std::filesystem::path& path, const OpenLoop& plant) {
  io::check_matrices_path(path);
  std::vector<io::OutputArray> arrays{{"format", {}, Vector{plant_format}},
                                      named_array("A", plant.A),
                                      named_array("B", plant.B),
                                      named_array("C", plant.C),
                                      named_array("E", plant.E),
                                      named_array("F", plant.F),
                                      named_array("currents", plant.currents)};
  if (plant.gap_gain.size() > 0) arrays.push_back(named_array("gap_gain", plant.gap_gain));
  io::write_arrays(path, arrays);
}

}  // namespace dfgm::tokamak
