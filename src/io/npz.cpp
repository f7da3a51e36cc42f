// NPZ: a zip archive with one NPY file for each array.

#include <zip.h>

#include <algorithm>
#include <memory>

#include "io/errors.hpp"
#include "io/files.hpp"
#include "io/formats.hpp"
#include "io/npy.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

using Archive = std::shared_ptr<zip_t>;

Archive open_archive(const std::filesystem::path& path) {
  const std::string start = read_start(path, 6);
  if (start == "\x93NUMPY") fail("holds one NPY array; save named arrays with numpy.savez");
  if (!start.starts_with("PK")) fail("is not an NPZ file: it does not start as a zip archive");
  zip_t* archive = zip_open(path.c_str(), ZIP_RDONLY, nullptr);
  if (archive == nullptr) fail("the zip archive is truncated or damaged");
  return {archive, zip_discard};
}

/// At most `limit` bytes. Memory grows with what is really there, not with what is claimed.
std::string read_member(const Archive& archive, zip_uint64_t index, std::size_t limit) {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(
      zip_fopen_index(archive.get(), index, 0), zip_fclose);
  if (!member) fail("cannot unpack: {}", zip_strerror(archive.get()));
  std::string bytes;
  std::string chunk(std::min<std::size_t>(limit, 1 << 16), '\0');
  while (bytes.size() < limit) {
    const zip_int64_t count =
        zip_fread(member.get(), chunk.data(), std::min(chunk.size(), limit - bytes.size()));
    if (count < 0) fail("the data are damaged: {}", zip_file_strerror(member.get()));
    if (count == 0) break;
    bytes.append(chunk, 0, static_cast<std::size_t>(count));
  }
  return bytes;
}

void add_member(zip_t* archive, const std::string& name, const std::string& bytes) {
  zip_source_t* source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
  const zip_int64_t index = zip_file_add(archive, name.c_str(), source, 0);
  if (index < 0) {
    zip_source_free(source);
    fail("cannot write {}: {}", name, zip_strerror(archive));
  }
  zip_set_file_compression(archive, static_cast<zip_uint64_t>(index), ZIP_CM_STORE, 0);
}

}  // namespace

Arrays read_npz(const std::filesystem::path& path) {
  const Archive archive = open_archive(path);
  const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive.get(), 0));
  std::error_code ignored;
  const std::size_t file_size = std::filesystem::file_size(path, ignored);
  Arrays arrays;
  for (zip_uint64_t index = 0; index < count; ++index) {
    zip_stat_t member;
    if (zip_stat_index(archive.get(), index, 0, &member) != 0) fail("the zip archive is damaged");
    if (member.size / max_deflate_ratio > file_size) {
      fail("{} claims {} bytes, more than the file can hold", printable(member.name), member.size);
    }
    std::string name = member.name;
    // macOS adds files about files under __MACOSX/.
    if (!name.ends_with(".npy") || name.starts_with("__MACOSX/")) continue;
    name.resize(name.size() - 4);
    const auto read = std::bind_front(read_member, archive, index);
    arrays.add(name, within(printable(name), [&] { return npy_array(member.size, read); }));
  }
  return arrays;
}

void write_npz(const std::filesystem::path& path, std::span<const OutputArray> arrays) {
  std::vector<std::string> members;  // libzip reads them when the archive is closed
  members.reserve(arrays.size());
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard);
  if (!archive) fail("cannot create a zip archive");
  for (const OutputArray& array : arrays) {
    add_member(archive.get(), array.name + ".npy", members.emplace_back(format_npy(array)));
  }
  zip_t* closing = archive.release();  // freed by zip_close, unless that fails
  if (zip_close(closing) == 0) return;
  archive.reset(closing);
  fail("cannot write: {}", zip_strerror(closing));
}

}  // namespace dfgm::io
