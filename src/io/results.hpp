// The files of solved samples, and of closed loops.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "dfgm/model.hpp"
#include "dfgm/result.hpp"
#include "io/output.hpp"
#include "mpc/blueprint.hpp"
#include "sim/closed_loop.hpp"

namespace dfgm::io {

struct TimedResult {
  Result result;       ///< the objective includes the problem's constant r
  double time_us = 0;  ///< update and solve
};

/// Writes a row a sample, in the format that the extension names. An existing file is replaced only
/// once the new one is complete.
void save_results(const std::filesystem::path& path, std::span<const TimedResult> results);

/// Writes a row a step to a .csv, .npz or .mat file; `check_arrays_path` tests the path beforehand.
/// For a completed model.
void save_trace(const std::filesystem::path& path, const Model& model, const sim::Trace& trace);

/// What `save_trace` writes to such a path.
std::vector<OutputArray> trace_arrays(const std::filesystem::path& path, const Model& model,
                                      const sim::Trace& trace);

/// Writes each step's QP as one problem file, with the map from its solution x to the move:
/// u[k] = move_offset[k] + move_gain·x. The trace needs `Recording::problems`.
void save_problems(const std::filesystem::path& path, const mpc::Blueprint& blueprint,
                   const sim::Trace& trace);

}  // namespace dfgm::io
