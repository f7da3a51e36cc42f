#include <algorithm>
#include <cmath>

#include "dfgm/io.hpp"
#include "io/errors.hpp"
#include "io/files.hpp"
#include "io/formats.hpp"
#include "io/layout.hpp"
#include "io/text.hpp"
#include "qp/validate.hpp"

namespace dfgm::io {
namespace {

/// In the Maros-Meszaros files, the sizes n and m come before the arrays.
void check_stated_rows(const Arrays& arrays, const Problem& problem) {
  const auto size = [&](std::string_view name) {
    const auto entry = arrays.entries().find(name);
    if (entry == arrays.entries().end() || !entry->second.defect.empty()) return 0.0;
    return entry_count(entry->second.shape) == 1 ? arrays.values(name)(0, 0) : 0;
  };
  const auto rows = static_cast<double>(problem.A.rows());
  if (size("n") != static_cast<double>(problem.P.rows()) || !(size("m") > rows)) return;
  if (rows == 0 && arrays.lists("A")) return;
  fail("m says that there are {} rows, but {}: the file may be cut off; if it is whole, remove m",
       size("m"), rows == 0 ? "A is missing" : fmt::format("the arrays give {}", rows));
}

Sequence sequence_of(const Arrays& file, Source source) {
  const std::string prefix = file.prefix_of({"P", "H"});
  const Arrays arrays = file.under(prefix);
  const Layout layout = recognise_layout(arrays, source);
  check_unused_arrays(file, prefix, layout);
  Sequence sequence = stack_sequence(arrays, layout);
  check_stated_rows(arrays, sequence.problem);
  return sequence;
}

Sequence load_one(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return sequence_of(read_oqp(path), Source::oqp);
  check_input_file(path);
  const std::string extension = extension_of(path);
  if (is_among(".json .npz .mat", extension)) {
    return sequence_of(read_arrays(path), extension == ".json" ? Source::json : Source::other);
  }
  if (is_among(".qps .mps", extension))
    return sequence_of(parse_qps(read_text(path)), Source::other);
  if (extension == ".gz" && is_among(".qps .mps", extension_of(path.stem()))) {
    return sequence_of(parse_qps(decode_text(read_gzip(path))), Source::other);
  }
  if (extension == ".oqp") fail("is one part of a problem; name its folder instead");
  fail("the name of a problem file must end in .npz, .mat, .json, .qps, .mps, .qps.gz or .mps.gz");
}

void check_same_problem(const Problem& problem, const Problem& first, std::string_view first_name) {
  const auto require = [&](bool same, std::string_view what) {
    if (same) return;
    fail("{} differs from that of {}, so the files are not one sequence; solve them apart", what,
         first_name);
  };
  require(problem.P == first.P, "P");
  require(problem.A == first.A, "A");
  require(problem.soft_linear == first.soft_linear, "soft_linear");
  require(problem.soft_quadratic == first.soft_quadratic, "soft_quadratic");
}

Matrix join_rows(const std::vector<Sequence>& parts, Matrix Sequence::*member, std::size_t rows) {
  Matrix whole(rows, (parts.front().*member).cols());
  double* next = whole.data();
  for (const Sequence& part : parts) {
    next = std::copy_n((part.*member).data(), (part.*member).rows() * whole.cols(), next);
  }
  return whole;
}

Sequence join(std::vector<Sequence> parts) {
  if (parts.size() == 1) return std::move(parts.front());
  Sequence whole{.problem = std::move(parts.front().problem)};
  for (const Sequence& part : parts) whole.r.insert(whole.r.end(), part.r.begin(), part.r.end());
  for (const auto member : {&Sequence::q, &Sequence::l, &Sequence::u}) {
    whole.*member = join_rows(parts, member, whole.r.size());
  }
  return whole;
}

/// A sample with a NaN bound says nothing: the solver reports it as invalid either way.
bool is_always_equality(const Sequence& sequence, std::size_t i) {
  bool seen = false;
  for (std::size_t k = 0; k < sequence.l.rows(); ++k) {
    const double l = sequence.l(k, i);
    const double u = sequence.u(k, i);
    if (std::isnan(l) || std::isnan(u)) continue;
    if (l != u || std::isinf(l)) return false;
    seen = true;
  }
  return seen;
}

void declare_equalities(Sequence& sequence) {
  for (std::size_t i = 0; i < sequence.l.cols(); ++i) {
    if (!qp::is_soft(sequence.problem, i) && is_always_equality(sequence, i)) {
      sequence.problem.equalities.push_back(i);
    }
  }
}

}  // namespace

Sequence load_sequence(const std::vector<std::filesystem::path>& paths) {
  if (paths.empty()) fail("no problem file was given");
  std::vector<Sequence> parts;
  std::size_t samples = 0;
  for (const std::filesystem::path& path : paths) {
    within(display_name(path), [&] {
      Sequence part = load_one(path);
      if (!parts.empty()) {
        check_same_problem(part.problem, parts.front().problem, display_name(paths.front()));
        part.problem = {};
      }
      samples += part.r.size();
      check_sequence_size(samples, part.q.cols(), part.l.cols());
      parts.push_back(std::move(part));
    });
  }
  Sequence sequence = join(std::move(parts));
  declare_equalities(sequence);
  return sequence;
}

}  // namespace dfgm::io
