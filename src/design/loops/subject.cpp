#include "design/loops/subject.hpp"

#include "design/loops/comments.hpp"
#include "design/loops/draws.hpp"
#include "io/controller_file.hpp"
#include "io/errors.hpp"
#include "io/files.hpp"
#include "io/toml_node.hpp"
#include "mpc/core.hpp"

namespace dfgm::design {
namespace {

/// Empty if the subject has no file, or that is no longer TOML.
std::string original_text(const Subject& subject) {
  if (subject.sources.empty() || io::extension_of(subject.sources.front()) != ".toml") return {};
  try {
    std::string text = io::read_text(subject.sources.front());
    io::parse_toml(text, {});
    return text;
  } catch (const Error&) {
    return {};
  }
}

BuiltSubject checked_subject(const io::ControllerFile& file) {
  if (!file.scenario && file.document.has("plant")) {
    file.document.refuse("plant", "needs a [simulation] table with steps");
  }
  Subject subject{file.design, file.scenario.value_or(sim::Scenario{}), file.variation,
                  file.sources};
  std::shared_ptr<const mpc::Blueprint> blueprint;
  file.locating([&] {
    blueprint = std::make_shared<const mpc::Blueprint>(mpc::make_blueprint(subject.design));
    const mpc::Core controller(blueprint, {.backend = Backend::cpu});
    const Draws draws(subject, 0);
  });
  return {std::move(subject), std::move(blueprint)};
}

}  // namespace

Subject load_subject(const std::filesystem::path& path) { return load_built_subject(path).subject; }

BuiltSubject load_built_subject(const std::filesystem::path& path) {
  return checked_subject(io::read_controller_file(path));
}

Subject load_unlearned_subject(const std::filesystem::path& path) {
  io::ControllerFile file = io::read_controller_file(path);
  file.design.learned_start = {};
  return checked_subject(file).subject;
}

void save_subject(const std::filesystem::path& path, const Subject& subject) {
  const std::string original = original_text(subject);
  io::save_controller_file(path, subject.design, subject.scenario, subject.variation,
                           [&](const std::string& text) {
                             const bool has_comments = original.find('#') != std::string::npos;
                             return has_comments ? with_comments_of(original, text) : text;
                           });
}

}  // namespace dfgm::design
