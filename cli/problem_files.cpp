#include "problem_files.hpp"

namespace dfgm::cli {

io::Sequence read_problem_files(const Files& files) {
  const ProgressLine progress("reading");
  return io::load_sequence(files);
}

Content problem_field(const Files& files, const io::Sequence& sequence) {
  const Problem& problem = sequence.problem;
  const auto weighs = [](const Vector& weights, std::size_t i) {
    return i < weights.size() && weights[i] > 0;
  };
  std::size_t soft = 0;
  for (std::size_t i = 0; i < problem.A.rows(); ++i) {
    if (weighs(problem.soft_linear, i) || weighs(problem.soft_quadratic, i)) ++soft;
  }
  const std::size_t equal = problem.equalities.size();
  return field(
      "problem",
      fmt::format("{}{}: {}, {}{}, {}", files.front().string(),
                  files.size() > 1 ? " and " + counted(files.size() - 1, "more file") : "",
                  counted(problem.P.rows(), "variable"), counted(problem.A.rows(), "row"),
                  equal + soft > 0 ? fmt::format(" (equalities: {}, soft: {})", equal, soft) : "",
                  counted(sequence.q.rows(), "sample")));
}

}  // namespace dfgm::cli
