#pragma once

#include <memory>
#include <string>

#include "design/loops/loops.hpp"
#include "support/files.hpp"

namespace dfgm::testing {

/// A cart with an estimator, for tables to be added to.
inline const std::string cart_text = R"(
model.A = [[1.0, 0.1], [0.0, 1.0]]
model.B = [[0.005], [0.1]]
model.C = [[1.0, 0.0]]
model.sample_time = 0.1
horizon.steps = 10
weights = { output = [1.0], input = [0.01] }
limits.input = { min = [-1.0], max = [1.0] }
limits.output = { max = [1.01], soft_quadratic = [1e4] }
estimator = {}
)";

inline design::Specification spec_of(const std::string& text) {
  ScratchFolder folder;
  return io::read_for_loops(folder.write("loop.toml", text));
}

inline design::Specification example_spec(const std::string& name) {
  return io::read_for_loops(source_dir() / "examples" / (name + ".toml"));
}

inline std::shared_ptr<const mpc::Blueprint> blueprint_of(const design::Specification& spec) {
  return std::make_shared<const mpc::Blueprint>(mpc::make_blueprint(spec.design));
}

inline std::vector<design::RunSummary> loops_of(const design::Specification& spec,
                                                std::size_t count) {
  return run_loops(design::Draws(spec, 1), blueprint_of(spec), {.count = count});
}

}  // namespace dfgm::testing
