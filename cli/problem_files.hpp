#pragma once

#include "command.hpp"
#include "dfgm/io.hpp"
#include "progress.hpp"

namespace dfgm::cli {

inline constexpr const char* problem_files_help =
    "NPZ, MAT, JSON or QPS files, or OQP folders: samples in the order given";

inline io::Sequence read_problem_files(const Files& files) {
  const ProgressLine progress("reading");
  return io::load_sequence(files);
}

/// "a.npz and 2 more files: 33 variables, 99 rows (12 soft), 500 samples"
Content problem_field(const Files& files, const io::Sequence& sequence);

/// Returns `make()`. Its errors name the first file, as all of them hold the same matrices.
template <class Make>
auto set_up(const Files& files, const Make& make) {
  const ProgressLine progress("setting up");
  return io::within("cannot set up " + files.front().string(), make);
}

}  // namespace dfgm::cli
