// A shard's bytes are a line that names the format and its version, a line with the solver's
// settings, little-endian 64-bit words in the order of `visit_words`, and a hash of all that.
#include "design/campaign/shard.hpp"

#include <bit>
#include <type_traits>

#include "io/errors.hpp"
#include "io/text.hpp"
#include "qp/entries.hpp"

namespace dfgm::design {
namespace {

constexpr std::string_view shard_heading = "dfgm campaign ";
/// It also rises when the draws or the measures change, as old runs then no longer fit new ones.
constexpr std::string_view shard_format = "1";
constexpr std::size_t word_size = 8;

[[noreturn]] void fail_as_damaged() { io::fail("is damaged or cut short"); }

class WordWriter {
 public:
  explicit WordWriter(std::string& bytes) : bytes_(bytes) {}

  template <class Number>
  void word(Number number) {
    using Wide = std::conditional_t<std::is_floating_point_v<Number>, double, std::uint64_t>;
    const auto bits = std::bit_cast<std::uint64_t>(static_cast<Wide>(number));
    for (std::size_t i = 0; i < word_size; ++i) bytes_ += static_cast<char>(bits >> (8 * i));
  }
  template <class Entry>
  void size(const std::vector<Entry>& list) {
    word(list.size());
  }
  void size(const Matrix& matrix) {
    word(matrix.rows());
    word(matrix.cols());
  }
  static bool goes_on() { return true; }

 private:
  std::string& bytes_;
};

class WordReader {
 public:
  explicit WordReader(std::string_view bytes) : bytes_(bytes) {}

  template <class Number>
  void word(Number& number) {
    using Wide = std::conditional_t<std::is_floating_point_v<Number>, double, std::uint64_t>;
    number = static_cast<Number>(std::bit_cast<Wide>(next()));
  }
  template <class Entry>
  void size(std::vector<Entry>& list) {
    list.resize(count(1));
  }
  void size(Matrix& matrix) {
    const std::size_t rows = count(1);
    matrix = Matrix(rows, count(rows));
  }
  [[nodiscard]] bool goes_on() const { return !bytes_.empty(); }
  std::uint64_t next() {
    if (bytes_.size() < word_size) fail_as_damaged();
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < word_size; ++i) {
      bits |= std::uint64_t{static_cast<unsigned char>(bytes_[i])} << (8 * i);
    }
    bytes_.remove_prefix(word_size);
    return bits;
  }

 private:
  /// Of entries that each have this many words still to come.
  std::size_t count(std::size_t words) {
    const std::uint64_t entries = next();
    if (words > 0 && entries > bytes_.size() / word_size / words) fail_as_damaged();
    return entries;
  }

  std::string_view bytes_;
};

template <class AnyShard, class Words>
void visit_words(AnyShard& shard, Words& words) {
  const auto each = [&words](auto&... numbers) { (words.word(numbers), ...); };
  const auto list = [&words](auto& values) {
    words.size(values);
    for (auto& entry : values) words.word(entry);
  };
  each(shard.identity.spec, shard.identity.seed, shard.first);
  words.size(shard.runs);
  for (auto& run : shard.runs) {
    each(run.tracking, run.effort, run.violation, run.mean_violation, run.steps,
         run.violating_steps, run.troubled_steps, run.binding_steps, run.diverged);
  }
  auto& all = shard.envelopes;
  for (auto* edge : {&all.least, &all.most}) {
    words.size(*edge);
    for (auto& entry : entries(*edge)) words.word(entry);
  }
  for (auto* counts : {&all.sum, &all.alive, &all.violating, &all.offenders}) list(*counts);
  list(all.worst);
  // A file may end here, and then none of its runs is cleared.
  if (!words.goes_on()) return;
  for (auto& run : shard.runs) words.word(run.cleared);
}

auto shape_of(const Envelopes& all) {
  return std::array{all.least.rows(),     all.least.cols(),     all.most.rows(),
                    all.most.cols(),      all.sum.size(),       all.alive.size(),
                    all.violating.size(), all.offenders.size(), all.worst.size()};
}

}  // namespace

void Shard::append(const Shard& next) {
  const Identity& theirs = next.identity;
  if (theirs.spec != identity.spec || shape_of(next.envelopes) != shape_of(envelopes)) {
    io::fail("holds runs of another controller, scenario or [campaign] table");
  }
  if (theirs.seed != identity.seed) {
    io::fail("holds runs with the seed {}, not {}", theirs.seed, identity.seed);
  }
  if (theirs.solver != identity.solver) {
    io::fail("holds runs with the settings '{}', not '{}'", io::printable(theirs.solver, 200),
             identity.solver);
  }
  if (next.first != end()) io::fail("starts at run {}, not {}", next.first, end());
  runs.insert(runs.end(), next.runs.begin(), next.runs.end());
  envelopes.merge(next.envelopes);
}

std::string encode_shard(const Shard& shard) {
  std::string bytes = fmt::format("{}{}\n{}\n", shard_heading, shard_format, shard.identity.solver);
  WordWriter writer(bytes);
  visit_words(shard, writer);
  writer.word(hash_of(bytes));
  return bytes;
}

void check_shard_heading(std::string_view start) {
  if (!start.starts_with(shard_heading)) io::fail("is not the checkpoint of a campaign");
  const std::string_view format = io::take_line(start).substr(shard_heading.size());
  if (format == shard_format) return;
  io::fail("has format {}, but this version of dfgm reads format {}", io::printable(format),
           shard_format);
}

Shard decode_shard(std::string_view bytes) {
  check_shard_heading(bytes);
  std::string_view body = bytes.substr(0, bytes.size() - word_size);
  if (WordReader(bytes.substr(body.size())).next() != hash_of(body)) fail_as_damaged();
  io::take_line(body);
  Shard shard{.identity = {.solver = std::string(io::take_line(body))}};
  WordReader reader(body);
  visit_words(shard, reader);
  return shard;
}

std::uint64_t hash_of(std::string_view bytes) noexcept {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

}  // namespace dfgm::design
