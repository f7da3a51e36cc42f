#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace dfgm::io {

inline constexpr std::size_t max_text_bytes = std::size_t{1} << 31;

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

/// The path on one line, for a message.
std::string display_name(const std::filesystem::path& path);

/// Throws unless `path` is a plain, readable file with something in it.
void check_input_file(const std::filesystem::path& path);

/// At most `count` bytes from the start of a file.
std::string read_start(const std::filesystem::path& path, std::size_t count);

/// A text file as it is, for TOML: its parser takes UTF-8 alone, and checks that.
std::string read_text_bytes(const std::filesystem::path& path, std::size_t limit = max_text_bytes);

/// A text file, after `decode_text`.
std::string read_text(const std::filesystem::path& path, std::size_t limit = max_text_bytes);

/// Creates or overwrites a file, and throws on any write error.
void write_bytes(const std::filesystem::path& path, std::string_view bytes);

/// Throws unless `replace_file` can be expected to succeed. Leaves no trace.
void check_replaceable(const std::filesystem::path& path);

/// Has `write` fill a temporary file beside `path`, syncs it and renames it to `path`. On any
/// error the old file stays. A symbolic link is followed, and permissions are kept.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(const std::filesystem::path&)>& write);

/// `replace_file` with these bytes. Errors name the file.
void save_bytes(const std::filesystem::path& path, std::string_view bytes);

}  // namespace dfgm::io
