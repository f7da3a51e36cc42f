#include "device/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "dfgm/error.hpp"

namespace dfgm::gpu {
namespace {

/// The first line names the file for the compiler's messages.
std::string text_of(const std::string& name) {
  const auto files = kernel_files();
  const auto file = std::ranges::find(files, name, &KernelFile::name);
  if (file == files.end()) throw Error(fmt::format("there is no kernel file {}", name));
  return fmt::format("#line 1 \"{}\"\n{}", name, file->text);
}

}  // namespace

std::unique_ptr<Buffer> Runtime::borrow(const void* /*data*/, std::size_t /*bytes*/,
                                        const std::string& name) {
  throw Error(fmt::format("{} is a device pointer, which only the cuda back end takes", name));
}

void Runtime::wait_for(void* /*stream*/) { throw Error("only the cuda back end takes a stream"); }

void refuse_inherited_driver(std::string_view interface) {
  throw Error(fmt::format(
      "{} cannot be used in this process, which was forked after its parent had listed or used a "
      "device; start processes with the method 'spawn', or use the cpu back end",
      interface));
}

std::unique_ptr<Buffer> uploaded(Runtime& runtime, Queue& queue,
                                 std::span<const std::byte> content) {
  std::unique_ptr<Buffer> buffer = runtime.allocate(content.size());
  queue.upload(*buffer, 0, content);
  if (!queue.finish()) {
    throw Error(fmt::format("could not upload the problem to {}: {}", runtime.device().name,
                            queue.failure()));
  }
  return buffer;
}

std::string source_of(const std::string& dialect, const Program& program) {
  std::string source = text_of(dialect);
  for (const std::string& name : program.files) source += text_of(name);
  return source;
}

std::string first_error(const std::string& log) {
  const std::size_t error = log.find("error");
  const std::size_t newline = error == std::string::npos ? error : log.rfind('\n', error);
  const std::size_t begin = newline == std::string::npos ? 0 : newline + 1;
  return log.substr(begin, log.find('\n', begin) - begin);
}

}  // namespace dfgm::gpu
