#include "codegen/assembly.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "io/text.hpp"

namespace dfgm::codegen {
namespace {

std::string section(std::string_view title, std::string_view text) {
  return fmt::format("\n// {:-<97}\n\n{}", fmt::format("-- {} ", title), text);
}

std::string sections(const std::vector<std::string_view>& names) {
  std::string text;
  for (const std::string_view name : names) text += section(name, runtime_file(name));
  return text;
}

/// A line of comment that stays one whatever the text: it holds nothing that ends or joins lines,
/// forms a trigraph or turns the direction of writing.
std::string remark_line(std::string_view text) {
  std::u32string characters = io::code_points(text);
  std::ranges::replace_if(
      characters,
      [](char32_t c) {
        return c < ' ' || c == '\\' || c == '?' || (c >= 0x7F && c <= 0xA0) ||
               (c >= 0x200B && c <= 0x200F) || (c >= 0x2028 && c <= 0x202E) ||
               (c >= 0x2066 && c <= 0x2069);
      },
      U'_');
  return text.empty() ? "//\n" : "// " + io::to_utf8(characters) + "\n";
}

std::string header_text(const Parts& parts) {
  return fmt::format(
      "\n#ifndef PREFIX_GENERATED_H\n#define PREFIX_GENERATED_H\n\n#include <stdint.h>\n\n"
      "#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{}\ntypedef {} prefix_real;\n\n{}\n{}{}\n{}\n"
      "#ifdef __cplusplus\n}}\n#endif\n\n#endif\n",
      parts.header.text(), parts.data.real_bytes() == 4 ? "float" : "double",
      runtime_file("status.h"), runtime_file("solver/work.h"), parts.solver.work,
      runtime_file(parts.is_controller ? "controller/api.h" : "problem/api.h"));
}

/// What stands in for a file of the core that this solver does not need.
std::optional<std::string_view> stand_in(std::string_view name, const SolverShape& solver) {
  if (solver.is_exact()) {
    if (name == "descent.h" && !solver.singular)
      return "\n#define descend(w) 0  // P is definite\n";
    return {};
  }
  if (name == "rounds.h") {
    return "\n// A fixed budget takes no exact step.\n#define last_rows_are_optimal(w) 0\n"
           "#define first_answer_is_final(w) 0\n";
  }
  for (const char* exact :
       {"working_set.h", "dual_point.h", "active_set.h", "roughness.h", "descent.h"}) {
    if (name == exact) return "";
  }
  return {};
}

/// core/methods.h, with each file that it includes in its place.
std::string methods(const SolverShape& solver) {
  constexpr std::string_view opening = "#include \"core/";
  std::string text;
  for (std::string_view rest = runtime_file("methods.h");
       rest.find(opening) != std::string_view::npos;) {
    rest.remove_prefix(rest.find(opening) + opening.size());
    const std::string_view name = rest.substr(0, rest.find('"'));
    const std::optional<std::string_view> other = stand_in(name, solver);
    text += other ? std::string(*other) : sections({name});
  }
  return text;
}

std::string source_text(const Parts& parts) {
  const SolverShape& solver = parts.solver;
  std::string text = sections({"numbers.c"}) + section("the sizes", parts.data.defines());
  text +=
      sections({"types.h", solver.updates ? "ports/stored_matrix.h" : "solver/tables.h", "data.h"});
  if (parts.is_controller) text += sections({"controller_types.h", "large_bounds.h"});
  text += section("the data", parts.data.tables());
  if (solver.has_pairs()) text += sections({"ports/pairs.h"});
  text += sections({"solver/port.c", "ports/plain.h", "ports/scalar_kernels.h", "vectors.h",
                    solver.updates ? "forms/lazy.h" : "forms/cached.h"});
  text += methods(solver);
  if (solver.updates) text += sections({"forms/update.h"});
  if (!solver.is_exact()) {
    text += sections(
        {"gradient_step.h", "solver/gradient_port.c", "gradient_loop.h", "solver/iterate.c"});
  }
  text += sections({"solver/solve.c"});
  if (!parts.is_controller) return text + sections({"problem/api.c"});
  text += sections({"controller/port.c", "limiter.h", "estimator.h", "controller.h"});
  if (parts.shifts_target) text += sections({"target.h", "target_shifts.h"});
  return text + sections({"planner.h", "prediction.h", "controller/solver.c", "controller/api.c"});
}

}  // namespace

std::string_view runtime_file(std::string_view name) {
  static const std::map<std::string_view, std::string_view> files{
#include "core.inc"
#include "runtime.inc"
  };
  return files.at(name);
}

std::vector<std::string> file_names(const std::string& prefix) {
  return {prefix + ".h", prefix + ".c", prefix + "_test.c", prefix + "_mex.c"};
}

void assemble(const Parts& parts, Code& code) {
  const std::string folder = parts.is_controller ? "controller/" : "problem/";
  const std::string include = "\n#include \"prefix.h\"\n";
  const std::string header = header_text(parts);
  const std::string source = include + source_text(parts);
  Tables gateway = parts.gateway;
  gateway.define("FINGERPRINT",
                 fmt::format("{}u", std::hash<std::string>()(header + source) % UINT32_MAX));
  const std::vector<std::string> texts{
      header, source,
      include + "\n#include <math.h>\n" + section("the samples", parts.samples.text()) +
          sections({"verdict.c", folder + "self_test.c"}),
      include + "\n" + gateway.text() + sections({"gateway.c", folder + "gateway.c"})};

  const std::string banner = fmt::format(
      "{}{}: {}.\n// The next run replaces this file. Use it freely, under dfgm's MIT licence.\n",
      signature, DFGM_VERSION, code.method);
  std::string remarks;
  for (const std::string& remark : parts.remarks) remarks += remark_line(remark);
  const std::vector<std::string> names = file_names(code.prefix);
  for (std::size_t k = 0; k < names.size(); ++k) {
    code.files.push_back(
        {names[k], banner + (k == 0 ? remarks : "") + with_prefix(texts[k], code.prefix)});
  }
  code.variables = parts.solver.n;
  code.rows = parts.solver.m;
}

}  // namespace dfgm::codegen
