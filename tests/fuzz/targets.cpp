#include "targets.hpp"

#include <stdexcept>
#include <string>

#include "dfgm/error.hpp"
#include "io/csv_columns.hpp"
#include "io/formats.hpp"
#include "io/layout.hpp"
#include "io/npy.hpp"
#include "io/text.hpp"

namespace dfgm::fuzz {
namespace {

void require(bool holds, const std::string& promise) {
  if (!holds) throw std::logic_error(promise);
}

template <class Read>
bool accepts(const Read& read) {
  try {
    read();
    return true;
  } catch (const Error& error) {
    const std::string message = error.what();
    require(!message.empty() && message.find_first_of("\r\n") == std::string::npos,
            "a refusal is one line: " + message);
    return false;
  }
}

void read_qps(std::string_view bytes) {
  const io::Arrays arrays = io::parse_qps(bytes);
  const io::Sequence sequence =
      io::stack_sequence(arrays, io::recognise_layout(arrays, io::Source::other));
  const Problem& problem = sequence.problem;
  require(sequence.q.cols() == problem.P.rows() && sequence.l.cols() == problem.A.rows() &&
              sequence.u.cols() == problem.A.rows(),
          "the vectors fit the matrices");
}

void read_csv(std::string_view bytes, const io::Columns& columns) {
  const std::string text = io::decode_text(bytes);
  accepts([&] { io::read_csv(text, columns, "max", {}); });
  require(!io::read_csv(text, columns, "reference", 0.5).empty(), "a series has a value");
}

}  // namespace

bool npy(std::string_view bytes) {
  const auto start = [bytes](std::size_t count) { return std::string(bytes.substr(0, count)); };
  const bool none = accepts([&] { io::npy_array(bytes.size(), start); });
  return accepts([&] { io::parse_npy(bytes); }) && none;
}

bool qps(std::string_view bytes) {
  return accepts([&] { read_qps(bytes); });
}

bool oqp(std::string_view bytes) {
  if (bytes.size() < 2) return false;
  const std::size_t rows = static_cast<unsigned char>(bytes[0] - '0');
  const std::size_t cols = static_cast<unsigned char>(bytes[1] - '0');
  return accepts([&] {
    const Matrix table = io::parse_oqp_table(bytes.substr(2), rows, cols);
    require(table.rows() == rows && table.cols() == cols, "the table has the size asked for");
  });
}

bool csv(std::string_view bytes) {
  const bool as_one = accepts([&] { read_csv(bytes, {.count = 1, .names = {"a"}}); });
  return accepts([&] {
           read_csv(bytes, {.count = 2, .names = {"a", "b"}, .units = {"m", ""}});
         }) ||
         as_one;
}

}  // namespace dfgm::fuzz
