// From the user's files to the generated ones.
#include "io/files.hpp"

#include <algorithm>

#include "codegen/assembly.hpp"
#include "io/controller_file.hpp"
#include "io/errors.hpp"

namespace dfgm::codegen {
namespace {

namespace fs = std::filesystem;

void check_target(const fs::path& path) {
  io::within(io::display_name(path), [&] {
    io::check_replaceable(path);
    std::error_code absent;
    if (!fs::exists(path, absent) || io::read_start(path, signature.size()) == signature) return;
    io::fail("exists, and dfgm did not write it; move it, or choose another prefix or folder");
  });
}

/// Leaves no trace.
void check_folder(const fs::path& folder, const std::string& prefix) {
  std::error_code ignored;
  fs::path existing = folder;
  while (!existing.empty() && !fs::exists(existing, ignored)) existing = existing.parent_path();
  if (!existing.empty() && !fs::is_directory(existing, ignored)) {
    io::fail("{}: is a file, but the output needs a folder", io::display_name(existing));
  }
  if (existing == folder) {
    for (const std::string& name : file_names(prefix)) check_target(folder / name);
  } else {
    io::within(io::display_name(folder), [&] { io::check_replaceable(existing / ".dfgm"); });
  }
}

/// Each file is renamed only when all those after it are complete.
void replace_all(std::span<const File> files, const fs::path& folder) {
  if (files.empty()) return;
  io::replace_file(folder / files.front().name, [&](const fs::path& temporary) {
    io::write_bytes(temporary, files.front().text);
    replace_all(files.subspan(1), folder);
  });
}

std::string prefix_from(const fs::path& input) {
  std::string stem = (input.has_filename() ? input : input.parent_path()).stem().string();
  std::ranges::replace_if(
      stem, [](char c) { return c == '-' || c == ' ' || c == '.'; }, '_');
  return stem;
}

Code from_controller_file(const fs::path& path, const Options& options) {
  const io::Specification file = io::read_controller_file(path);
  return file.locating([&] {
    try {
      return generate(file.design, file.scenario, options);
    } catch (const mpc::FieldError&) {
      throw;
    } catch (const Error& error) {
      io::fail("{}: {}", io::display_name(path), error.what());
    }
  });
}

Code from_problem_files(const std::vector<fs::path>& paths, const Options& options) {
  const io::Sequence sequence = io::load_sequence(paths);
  return io::within(io::display_name(paths.front()), [&] { return generate(sequence, options); });
}

}  // namespace

Code generate_files(const std::vector<fs::path>& inputs, const fs::path& folder, Options options) {
  if (inputs.empty()) io::fail("there is no file to generate code from");
  const bool has_controller = std::ranges::any_of(
      inputs, [](const fs::path& path) { return io::extension_of(path) == ".toml"; });
  if (has_controller && inputs.size() > 1) io::fail("a controller file must be the only file");
  if (options.prefix.empty()) options.prefix = prefix_from(inputs.front());
  check_prefix(options.prefix);
  options.settings = host_settings(options.settings);
  check_folder(folder, options.prefix);
  Code code = has_controller ? from_controller_file(inputs.front(), options)
                             : from_problem_files(inputs, options);
  save(code, folder);
  return code;
}

void save(const Code& code, const fs::path& folder) {
  check_folder(folder, code.prefix);
  io::within(io::display_name(folder.empty() ? "." : folder), [&] {
    std::error_code error;
    if (!folder.empty()) fs::create_directories(folder, error);
    if (error) io::fail("cannot make the folder: {}", error.message());
    replace_all(code.files, folder);
  });
}

}  // namespace dfgm::codegen
