// NPZ and MAT files built byte by byte, for what no honest writer produces.

#include <zip.h>
#include <zlib.h>

#include <cstdint>

#include "io/helpers.hpp"
#include "io/npy.hpp"

namespace dfgm::testing {
namespace {

std::string npy_bytes(const std::string& type, const std::string& shape, const std::string& data) {
  const std::string dict =
      "{'descr': '" + type + "', 'fortran_order': False, 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(dict.size()) + '\0' + dict + data;
}

std::string zip_bytes(const char* name, const std::string& member) {
  const ScratchFolder folder;
  const auto path = folder.path() / "a.zip";
  zip_t* archive = zip_open(path.c_str(), ZIP_CREATE, nullptr);
  zip_file_add(archive, name, zip_source_buffer(archive, member.data(), member.size(), 0), 0);
  zip_close(archive);
  return read_file(path);
}

TEST(Npy, ReadsIntegersOfEverySizeAndOrder) {
  EXPECT_EQ(io::parse_npy(npy_bytes("|i1", "(2,)", "\x80\x7f")), (Matrix{{-128, 127}}));
  EXPECT_EQ(io::parse_npy(npy_bytes(">i2", "()", "\xff\xfe")), Matrix{{-2}});
  EXPECT_EQ(io::parse_npy(npy_bytes("<u2", "(1, 1)", "\xff\xfe")), Matrix{{65279}});
  EXPECT_EQ(io::parse_npy(npy_bytes("<i8", "(1,)", std::string(8, '\xff'))), Matrix{{-1}});
  EXPECT_EQ(io::parse_npy(npy_bytes("<u8", "(1,)", std::string(8, '\xff'))), Matrix{{0x1p64}});
}

TEST(Npy, RefusesEveryTruncation) {
  const std::string bytes = npy_bytes("<f8", "(2, 1)", std::string(16, '\0'));
  for (std::size_t length = 0; length < bytes.size(); ++length) {
    ASSERT_TRUE(fails_with([&] { io::parse_npy(bytes.substr(0, length)); }, "")) << length;
  }
}

TEST(Npy, RefusesBadHeaders) {
  for (const char* shape : {"(-1,)", "(1", "1", "(99999999999999999999999,)"}) {
    EXPECT_TRUE(fails_with([=] { io::parse_npy(npy_bytes("<f8", shape, "")); }, "header")) << shape;
  }
  EXPECT_TRUE(fails_with([] { io::parse_npy(npy_bytes("<f16", "()", "")); }, "astype"));
}

TEST(Npy, TheFieldsOfARecordMayHaveAnyName) {
  const std::string dict =
      "{'descr': [('shape', '<f8'), (\"it's: ]\", '<f8'), ('fortran_order', '|b1', (2,))], "
      "'fortran_order': False, 'shape': (3,), }\n";
  const io::NpyHeader header = io::parse_npy_header(std::string("\x93NUMPY\1\0", 8) +
                                                    static_cast<char>(dict.size()) + '\0' + dict);
  EXPECT_EQ(header.shape, io::Shape{3});
  EXPECT_FALSE(header.defect.empty());
}

TEST(Npz, RefusesAHeaderThatClaimsMoreThanItHolds) {
  for (const char* shape : {"(9000, 9000)", "(4294967296, 4294967296)"}) {
    EXPECT_TRUE(refused("a.npz", zip_bytes("P.npy", npy_bytes("<f8", shape, "")), "P: the header"));
  }
}

TEST(Npz, RefusesADirectoryThatAgreesWithSuchAHeader) {
  const std::string member = npy_bytes("<f8", "(9000, 9000)", "");
  std::string archive = zip_bytes("P.npy", member);
  const auto size = static_cast<std::uint32_t>(member.size() + 8 * 9000 * 9000);
  archive.replace(archive.rfind("PK\1\2") + 24, 4, reinterpret_cast<const char*>(&size), 4);
  EXPECT_TRUE(refused("a.npz", archive, "more than the file can hold"));
}

TEST(Npz, RefusesABombWithoutUnpackingIt) {
  const std::string bomb = npy_bytes("<f8", "(1, 1)", std::string(1 << 22, '\0'));
  EXPECT_TRUE(refused("a.npz", zip_bytes("P.npy", bomb), "but 4194304 bytes follow"));
}

constexpr std::uint32_t mat_double = 6;
constexpr std::uint32_t mat_sparse = 5;

std::string words(std::initializer_list<std::uint32_t> list) {
  return {reinterpret_cast<const char*>(list.begin()), 4 * list.size()};
}

std::string element(std::uint32_t type, const std::string& bytes) {
  const std::string padding((8 - bytes.size() % 8) % 8, '\0');
  return words({type, static_cast<std::uint32_t>(bytes.size())}) + bytes + padding;
}

std::string variable(const std::string& name, std::uint32_t kind, std::uint32_t rows,
                     std::uint32_t cols, const std::string& contents) {
  return element(14, element(6, words({kind, 1})) + element(5, words({rows, cols})) +
                         element(1, name) + contents);
}

/// A double, stored in one byte as MATLAB does.
std::string scalar(const std::string& name) {
  return variable(name, mat_double, 1, 1, element(2, "\7"));
}

/// One entry, in the given row.
std::string sparse_column(const std::string& name, std::uint32_t rows, std::uint32_t row) {
  return variable(name, mat_sparse, rows, 1,
                  element(5, words({row})) + element(5, words({0, 1})) + element(2, "\1"));
}

std::string deflated(const std::string& bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return words({15, static_cast<std::uint32_t>(size)}) + packed.substr(0, size);
}

/// An instance of a class, as MATLAB has saved them since 2008.
std::string opaque(const std::string& name) {
  return element(14, element(6, words({17, 0})) + element(1, name) + element(1, "MCOS") +
                         element(1, "ss") +
                         variable("", 13, 1, 1, element(6, words({0xDD000000}))));
}

std::string mat_bytes(const std::string& variables) {
  return read_file(fixture("skew_v6.mat")).substr(0, 128) + variables;
}

TEST(Mat, ReadsDoublesStoredAsBytes) {
  const auto sequence = load_bytes("a.mat", mat_bytes(scalar("P") + deflated(scalar("q"))));
  EXPECT_EQ(sequence.problem.P, Matrix{{7}});
  EXPECT_EQ(sequence.q, Matrix{{7}});
}

TEST(Mat, RefusesDimensionsThatTheDataDoNotFill) {
  const std::string P = variable("P", mat_double, 9000, 9000, element(2, "\7"));
  EXPECT_TRUE(refused("a.mat", mat_bytes(P), "P claims to be 9000 x 9000"));
  EXPECT_TRUE(refused("a.mat", mat_bytes(deflated(P)), "P claims to be 9000 x 9000"));
  const std::string lying = variable("P", mat_double, 9000, 9000, words({2, 81'000'000}));
  EXPECT_TRUE(refused("a.mat", mat_bytes(deflated(lying)), "truncated or damaged"));
}

TEST(Mat, RefusesABombWithoutUnpackingIt) {
  const std::string bomb = deflated(scalar("P") + std::string(1 << 22, '\0'));
  EXPECT_TRUE(refused("a.mat", mat_bytes(bomb), "do not end where"));
  const std::string padded =
      variable("P", mat_double, 1, 1, element(2, "\7") + std::string(1 << 22, '\0'));
  EXPECT_TRUE(refused("a.mat", mat_bytes(deflated(padded)), "far longer than its numbers"));
}

TEST(Mat, RefusesHugeOrDamagedSparseMatrices) {
  const auto file = [](std::uint32_t rows, std::uint32_t row) {
    return mat_bytes(scalar("P") + scalar("q") + sparse_column("G", rows, row) +
                     sparse_column("h", rows, 0));
  };
  EXPECT_EQ(load_bytes("a.mat", file(2, 1)).problem.A, (Matrix{{0}, {1}}));
  EXPECT_TRUE(refused("a.mat", file(2, 2), "indices of the sparse matrix"));
  EXPECT_TRUE(refused("a.mat", file(30'001, 0), "past the limit of 30000"));
  EXPECT_TRUE(refused("a.mat", file(2'000'000'000, 0), "past the limit"));
}

TEST(Mat, PassesOverCellsOfAnyDepthAndSize) {
  std::string cell = scalar("");
  for (int depth = 0; depth < 100; ++depth) cell = variable("c", 1, 1, 1, cell);
  for (const std::string& cells : {cell, variable("c", 1, 1 << 30, 1, "")})
    EXPECT_EQ(load_bytes("a.mat", mat_bytes(cells + scalar("P") + scalar("q"))).q, Matrix{{7}});
}

TEST(Mat, RefusesAVariableGivenTwice) {
  EXPECT_TRUE(refused("a.mat", mat_bytes(scalar("P") + scalar("P")), "P is given twice"));
}

TEST(Mat, AnObjectMattersOnlyWhenTheProblemIsMissing) {
  for (const std::string& object : {opaque("plant"), deflated(opaque("plant"))}) {
    EXPECT_TRUE(refused("a.mat", mat_bytes(object + scalar("")), "G = ss(plant);"));
    EXPECT_EQ(load_bytes("a.mat", mat_bytes(object + scalar("P") + scalar("q"))).q, Matrix{{7}});
  }
}

TEST(Mat, SeesACutBetweenArraysWhereTheSizesAreStated) {
  const auto one = [](const char* name) {
    return variable(name, mat_double, 1, 1, element(2, "\1"));
  };
  EXPECT_TRUE(refused("a.mat", mat_bytes(one("n") + one("m") + scalar("P") + scalar("q")),
                      "A is missing: the file may be cut off"));
  EXPECT_TRUE(refused("a.mat",
                      mat_bytes(one("n") + scalar("m") + scalar("P") + scalar("q") + one("lb")),
                      "there are 7 rows, but the arrays give 1"));
}

TEST(Mat, SeesACutBeforeTheDataOfItsObjects) {
  const std::string problem = mat_bytes(opaque("plant") + scalar("P") + scalar("q"));
  std::string whole = problem + scalar("ub") + scalar("");
  whole.replace(116, 8, words({static_cast<std::uint32_t>(whole.size() - scalar("").size()), 0}));
  EXPECT_EQ(load_bytes("a.mat", whole).u, Matrix{{7}});
  EXPECT_TRUE(refused("a.mat", whole.substr(0, problem.size()), "where its objects lie"));
}

TEST(Mat, SeesEveryCutInAnyFileThatWeWrite) {
  ScratchFolder folder;
  const auto path = folder.path() / "a.mat";
  io::write_arrays(path,
                   std::vector{io::OutputArray::of("A", {{1}}), io::OutputArray::of("D", {{2}})});
  EXPECT_EQ(io::read_arrays(path).values("D"), Matrix{{2}});
  for (auto length = std::filesystem::file_size(path); length-- > 128;) {
    std::filesystem::resize_file(path, length);
    ASSERT_TRUE(fails_with([&] { io::read_arrays(path); }, "is cut off")) << length;
  }
}

TEST(Mat, SeesEveryCutInAProblemThatWeExported) {
  const std::string whole = read_file(source_dir() / "tests/python/released/3ea2d50/problems.mat");
  EXPECT_EQ(load_bytes("a.mat", whole).l.cols(), 8);
  int named = 0;
  for (std::size_t length = 128; length < whole.size(); length += 8) {
    ASSERT_TRUE(refused("a.mat", whole.substr(0, length), "")) << length;
    if (refused("a.mat", whole.substr(0, length), "cut off: soft_linear is missing")) ++named;
  }
  EXPECT_EQ(named, 1);
}

std::string problem_struct(const std::string& name) {
  const std::string fields = words({0x40005, 2}) + element(1, std::string("m\0P\0q\0", 6));
  return variable(name, 2, 1, 1, fields + opaque("") + scalar("") + scalar(""));
}

TEST(Mat, ReadsOneStructButNotTwo) {
  EXPECT_EQ(load_bytes("a.mat", mat_bytes(problem_struct("a"))).q, Matrix{{7}});
  EXPECT_EQ(load_bytes("a.mat", mat_bytes(deflated(problem_struct("a")))).q, Matrix{{7}});
  EXPECT_TRUE(refused("a.mat", mat_bytes(problem_struct("a") + problem_struct("b")), "a and b"));
  EXPECT_TRUE(
      refused("a.mat", mat_bytes(problem_struct("a") + scalar("ub")), "'ub' is not a known"));
}

}  // namespace
}  // namespace dfgm::testing
