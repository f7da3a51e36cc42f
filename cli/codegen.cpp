// dfgm codegen
#include "codegen/json.hpp"
#include "command.hpp"
#include "progress.hpp"

namespace dfgm::cli {
namespace {

/// A path that a shell passes on as it is, and a compiler does not take for a flag.
std::string codegen_shell_word(const std::string& path) {
  std::string text = path.starts_with('-') ? "./" + path : path;
  if (text.find_first_of(" \t\n!\"#$&'()*;<>?[\\]`{|}~") == std::string::npos) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

Content codegen_summary(const codegen::Code& code, const std::vector<std::string>& paths) {
  const codegen::Footprint& footprint = code.footprint;
  const std::string in_float64 =
      footprint.float64_operations == 0
          ? ""
          : fmt::format(", and {} in float64", fmt::group_digits(footprint.float64_operations));
  Content all =
      field("problem", counted(code.variables, "variable") + ", " + counted(code.rows, "row"));
  all += field("method", code.method);
  all += field("RAM", fmt::format("{} bytes an instance, and about 2 kB of stack",
                                  fmt::group_digits(footprint.ram)));
  all += field("flash", fmt::format("{} bytes of data, and about {:.0f} kB of code",
                                    fmt::group_digits(footprint.data),
                                    static_cast<double>(footprint.code) / 1000));
  all += field("worst step", fmt::format("at most {} floating-point operations{}",
                                         fmt::group_digits(footprint.operations), in_float64));
  for (const std::string& note : code.notes) all += field("note", note);
  all += field("written", fmt::to_string(fmt::join(paths, ", ")));
  return all + field("self-test",
                     fmt::format("{}: cc -O2 {} {} && ./a.out", counted(code.samples, "sample"),
                                 codegen_shell_word(paths[1]), codegen_shell_word(paths[2])));
}

}  // namespace

bool run_codegen(Command& command) {
  codegen::Options options;
  Path folder;
  command.add_files("FILE", "A controller file (.toml), or problem files as for solve", true);
  command.add("-o", "FOLDER", "Where the files go (default: here)", folder);
  command.add("--prefix", "NAME", "Of the files and of C's names (default: the file's stem)",
              options.prefix);
  command.add_flag("--updates", "The solver takes new P and A at run time", options.updates);
  command.add_settings({"precision", "iterations", "max_steps", "tolerance", "warm_start"});
  command.parse();
  options.settings = command.settings;
  std::optional<ProgressLine> progress(std::in_place, "generating");
  const codegen::Code code = codegen::generate_files(command.files, folder, options);
  progress.reset();
  const Json object = summary_json(code, folder);
  command.show(codegen_summary(code, object["files"]), [&] { return report::one_line(object); });
  return true;
}

}  // namespace dfgm::cli
