#include "io/formats.hpp"

#include <zlib.h>

#include <memory>

#include "io/errors.hpp"
#include "io/files.hpp"
#include "io/npy.hpp"

namespace dfgm::io {

Arrays read_arrays(const std::filesystem::path& path) {
  check_input_file(path);
  const std::string extension = extension_of(path);
  if (extension == ".npz") return read_npz(path);
  if (extension == ".npy") {
    Arrays one;
    one.add("the array",
            npy_array(std::filesystem::file_size(path), std::bind_front(read_start, path)));
    return one;
  }
  if (extension == ".mat") return read_mat(path);
  if (extension == ".json") return parse_json(read_text(path));
  fail("the name must end in .npz, .mat or .json");
}

std::string read_gzip(const std::filesystem::path& path) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) fail("cannot open the file");
  std::string text;
  std::string chunk(1 << 16, '\0');
  for (int count = 0; (count = gzread(file.get(), chunk.data(), 1 << 16)) > 0;) {
    text.append(chunk, 0, static_cast<std::size_t>(count));
    if (text.size() > max_text_bytes) fail("unpacks past the limit of {} bytes", max_text_bytes);
  }
  int code = Z_OK;
  gzerror(file.get(), &code);
  if (code != Z_OK) fail("the gzip file is truncated or damaged");
  return text;
}

}  // namespace dfgm::io
