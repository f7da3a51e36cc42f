// dfgm codegen
#include "codegen/codegen.hpp"

#include <fmt/core.h>

#include "dfgm/error.hpp"
#include "flags.hpp"
#include "progress.hpp"
#include "text.hpp"

namespace dfgm::cli {
namespace {

struct CodegenFlags : CommonFlags {
  Files files{};
  codegen::Options options{};
};

/// "12,345"
std::string codegen_digits(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3;) text.insert(end -= 3, ",");
  return text;
}

/// A path that a shell passes on as it is, and a compiler does not take for a flag.
std::string codegen_shell_word(const std::string& path) {
  std::string text = path.starts_with('-') ? "./" + path : path;
  if (text.find_first_of(" \t\n!\"#$&'()*;<>?[\\]`{|}~") == std::string::npos) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

void print_codegen_json(const codegen::Code& code, const std::vector<std::string>& paths) {
  const codegen::Footprint& footprint = code.footprint;
  print_json({{"prefix", code.prefix},
              {"files", paths},
              {"variables", code.variables},
              {"rows", code.rows},
              {"ram_bytes", footprint.ram},
              {"data_bytes", footprint.data},
              {"code_bytes", footprint.code},
              {"operations", footprint.operations},
              {"float64_operations", footprint.float64_operations},
              {"samples", code.samples},
              {"notes", code.notes}});
}

void print_codegen_summary(const codegen::Code& code, const std::vector<std::string>& paths) {
  const codegen::Footprint& footprint = code.footprint;
  const std::string in_float64 =
      footprint.float64_operations == 0
          ? ""
          : fmt::format(", and {} in float64", codegen_digits(footprint.float64_operations));
  print_field("problem", counted(code.variables, "variable") + ", " + counted(code.rows, "row"));
  print_field("method", code.method);
  print_field("RAM", codegen_digits(footprint.ram) + " bytes an instance, and about 2 kB of stack");
  print_field("flash", fmt::format("{} bytes of data, and about {:.0f} kB of code",
                                   codegen_digits(footprint.data),
                                   static_cast<double>(footprint.code) / 1000));
  print_field("worst step", fmt::format("at most {} floating-point operations{}",
                                        codegen_digits(footprint.operations), in_float64));
  for (const std::string& note : code.notes) print_field("note", note);
  print_field("written", join(paths, ", "));
  print_field("self-test",
              fmt::format("{}: cc -O2 {} {} && ./a.out", counted(code.samples, "sample"),
                          codegen_shell_word(paths[1]), codegen_shell_word(paths[2])));
}

ExitCode run_codegen(const CodegenFlags& flags) {
  const Path folder = flags.output.value_or("");
  const codegen::Code code = [&] {
    const ProgressLine progress("generating");
    return codegen::generate_files(flags.files, folder, flags.options);
  }();
  std::vector<std::string> paths;
  paths.reserve(code.files.size());
  for (const codegen::File& file : code.files) paths.push_back((folder / file.name).string());
  flags.json ? print_codegen_json(code, paths) : print_codegen_summary(code, paths);
  return ExitCode::success;
}

}  // namespace

void add_codegen(CLI::App& app, ExitCode& code) {
  const auto [command, flags] =
      add_command(app, code, "codegen", "Write a controller or a solver as plain C99", run_codegen);
  add_files(command, "FILE", "A controller file (.toml), or problem files as for solve",
            flags.files);
  add_path(command, "-o", "FOLDER", "Where the files go (default: here)", flags.output);
  add_value(command, "--prefix", "NAME", "Of the files and of C's names (default: the file's stem)",
            "a name", [&prefix = flags.options.prefix](const std::string& text) {
              prefix = text;
              return !text.empty();
            });
  command.add_flag("--updates", flags.options.updates, "The solver takes new P and A at run time");
  add_solver_flags(command, flags.options.settings,
                   {"precision", "iterations", "max_steps", "tolerance", "warm_start"});
}

}  // namespace dfgm::cli
