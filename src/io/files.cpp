#include "io/files.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <memory>
#include <mutex>
#include <system_error>

#include "io/errors.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

std::mutex holders_mutex;
int holders = 0;
std::atomic<int> held_signal = 0;

void hold_signal(int number) { held_signal = number; }

// A mask would not do: any other thread of the process can take the signal.
void swap_handlers(void (*from)(int), void (*to)(int)) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != from) continue;
    action.sa_handler = to;
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

/// While any of these lives, Ctrl-C, SIGTERM and SIGHUP do not end the process: they do so when the
/// last is gone. A signal that the program handles or ignores is left alone.
struct HeldSignals {
  HeldSignals() {
    const std::scoped_lock lock(holders_mutex);
    if (holders++ == 0) swap_handlers(SIG_DFL, hold_signal);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() {
    const std::scoped_lock lock(holders_mutex);
    if (--holders > 0) return;
    swap_handlers(hold_signal, SIG_DFL);
    if (const int number = held_signal.exchange(0)) kill(getpid(), number);
  }
};

namespace fs = std::filesystem;

[[noreturn]] void fail_to(std::string_view action, int code = errno) {
  fail("cannot {}: {}", action, std::generic_category().message(code));
}

using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Null if it cannot be opened.
Stream open_stream(const fs::path& path, const char* mode) {
  return {std::fopen(path.c_str(), mode), std::fclose};
}

bool sync_to_disk(const Stream& file) { return file && fsync(fileno(file.get())) == 0; }

/// A new file in a folder, removed with this object unless it was renamed. Ctrl-C waits for that.
class TemporaryFile {
 public:
  explicit TemporaryFile(const fs::path& folder) {
    for (int attempt = 0;; ++attempt) {
      path_ = folder / fmt::format(".dfgm-{}-{}-{}.tmp", getpid(), gettid(), attempt);
      if (open_stream(path_, "wxe")) return;
      if (errno != EEXIST) fail_to("write in its folder");
    }
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_.c_str()); }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  HeldSignals held_;
  fs::path path_;
};

/// Where a file written to `path` ends up.
fs::path writable_target(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::path(".") / path, error);
  if (error) fail_to("write", error.value());
  const fs::file_status status = fs::status(target, error);
  if (!fs::exists(status)) return target;
  if (!fs::is_regular_file(status)) fail("cannot write: it exists and is not a plain file");
  if (access(target.c_str(), W_OK) != 0) fail_to("write");
  return target;
}

}  // namespace

std::string extension_of(const fs::path& path) { return lower_case(path.extension().string()); }

std::string display_name(const fs::path& path) {
  std::string name = path.string();
  std::ranges::replace_if(
      name, [](unsigned char c) { return c < ' '; }, '?');
  return name;
}

void check_input_file(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) fail_to("read", error.value());
  if (fs::is_directory(status)) fail("is a folder, not a file");
  if (!fs::is_regular_file(status)) fail("is not a plain file");
  if (access(path.c_str(), R_OK) != 0) fail_to("read");
  if (fs::file_size(path, error) == 0) fail("the file is empty");
}

std::string read_start(const fs::path& path, std::size_t count) {
  std::error_code error;
  const std::size_t size = fs::file_size(path, error);
  if (error) fail_to("read", error.value());
  std::string bytes(std::min(count, size), '\0');
  const Stream file = open_stream(path, "re");
  if (!file || std::fread(bytes.data(), 1, bytes.size(), file.get()) != bytes.size())
    fail_to("read");
  return bytes;
}

std::string read_text_bytes(const fs::path& path, std::size_t limit) {
  check_input_file(path);
  if (read_start(path, 4096).find('\0') != std::string::npos) {
    fail("holds binary data or UTF-16; save it as UTF-8 text, or from a spreadsheet as CSV UTF-8");
  }
  std::error_code ignored;
  if (fs::file_size(path, ignored) > limit) {
    fail("is past the limit of {} bytes for a text file; use a MAT or NPZ file", limit);
  }
  return read_start(path, limit);
}

std::string read_text(const fs::path& path, std::size_t limit) {
  return decode_text(read_text_bytes(path, limit));
}

void write_bytes(const fs::path& path, std::string_view bytes) {
  const Stream file = open_stream(path, "we");
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0) {
    fail_to("write");
  }
}

void check_replaceable(const fs::path& path) {
  const TemporaryFile trial(writable_target(path).parent_path());
}

void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& write) {
  const fs::path target = writable_target(path);
  const TemporaryFile temporary(target.parent_path());
  std::error_code error;
  const fs::file_status old = fs::status(target, error);
  if (fs::exists(old)) fs::permissions(temporary.path(), old.permissions(), error);
  write(temporary.path());
  if (!sync_to_disk(open_stream(temporary.path(), "ae"))) fail_to("write");
  fs::rename(temporary.path(), target, error);
  if (error) fail_to("replace the file", error.value());
  // Makes the rename itself durable, on the file systems that can.
  sync_to_disk(open_stream(target.parent_path(), "re"));
}

void save_bytes(const fs::path& path, std::string_view bytes) {
  within(display_name(path), [&] {
    replace_file(path, [&](const fs::path& temporary) { write_bytes(temporary, bytes); });
  });
}

}  // namespace dfgm::io
