#include "io/helpers.hpp"

namespace dfgm::testing {
namespace {

class Oqp : public ::testing::Test {
 protected:
  Oqp() {
    folder.write("dims.oqp", "2\n2\n1\n0\n");
    folder.write("H.oqp", "1 0\r\n0 2\r\n");
    folder.write("g.oqp", " 1.0e+00\t2\n\n+3 4D0\n");
    folder.write("lb.oqp", "-1e20 0\n-Inf -1\n");
    folder.write("ub.oqp", "2e10 1\n2 3\n");
    folder.write("A.oqp", "5 6\n");
    folder.write("lbA.oqp", "7\n8\n");
    folder.write("ubA.oqp", "7\n8\n");
  }

  ScratchFolder folder;
};

TEST_F(Oqp, HasASampleInEachRow) {
  const auto sequence = io::load_sequence({folder.path()});
  EXPECT_EQ(sequence.problem.P, (Matrix{{1, 0}, {0, 2}}));
  EXPECT_EQ(sequence.problem.A, (Matrix{{5, 6}, {1, 0}, {0, 1}}));
  EXPECT_EQ(sequence.q, (Matrix{{1, 2}, {3, 4}}));
  EXPECT_EQ(sequence.l, (Matrix{{7, -unbounded, 0}, {8, -unbounded, -1}}));
  EXPECT_EQ(sequence.u, (Matrix{{7, 2e10, 1}, {8, 2, 3}}));
  EXPECT_EQ(sequence.problem.equalities, std::vector<std::size_t>{0});
}

TEST_F(Oqp, NeedsRowFilesOnlyIfItHasRows) {
  std::filesystem::remove(folder.path() / "A.oqp");
  EXPECT_TRUE(refused(folder.path(), "A.oqp: cannot read"));
  folder.write("dims.oqp", "2 2 0 0");
  EXPECT_EQ(io::load_sequence({folder.path()}).problem.A, Matrix::identity(2));
}

TEST_F(Oqp, RefusesBadDimensions) {
  for (const char* dims :
       {"2 2 1", "0 2 1 0", "2 -2 1 0", "2 2.5 1 0", "2 nan 1 0", "1e15 2 1 0"}) {
    folder.write("dims.oqp", dims);
    EXPECT_TRUE(refused(folder.path(), "dims.oqp: ")) << dims;
  }
  folder.write("dims.oqp", "5000000 2 1 0");
  EXPECT_TRUE(refused(folder.path(), "g.oqp: holds 4 numbers, but should hold 5000000 x 2"));
}

TEST_F(Oqp, RefusesBadTables) {
  folder.write("g.oqp", "1 2\n3,5 4\n");
  EXPECT_TRUE(refused(folder.path(), "g.oqp: line 2: '3,5' is not a number; use a decimal point"));
  folder.write("g.oqp", "1 2 3\n4\n");
  EXPECT_TRUE(refused(folder.path(), "line 1: 3 numbers, but a row must have 2"));
  folder.write("g.oqp", "1 2\n3 4\n5 6\n");
  EXPECT_TRUE(refused(folder.path(), "holds 6 numbers"));
}

TEST_F(Oqp, RefusesEveryCutThatChangesANumber) {
  for (const std::string table : {"1 2\n3 4", "1 2\r\n3 45.67", "1.0e+00 2.0e+00\n3.0e+00 4.5e+100",
                                  "1.0e+000 2.0e+000\n3.0e+000 4.5e+001"}) {
    for (std::size_t length = 0; length < table.size(); ++length) {
      folder.write("g.oqp", table.substr(0, length));
      EXPECT_TRUE(refused(folder.path(), "g.oqp")) << table.substr(0, length);
    }
  }
  folder.write("g.oqp", "1 2\n3 45.6");
  EXPECT_TRUE(refused(folder.path(), "g.oqp: has no line end after its last number, 45.6"));
}

TEST_F(Oqp, NeedsNoLineEndAfterANumberThatIsPlainlyWhole) {
  folder.write("g.oqp", "1.0E+00 2.0E+00\n3.0E+00 4.5E+01");
  folder.write("ub.oqp", "1 1\n2 Inf");
  EXPECT_EQ(io::load_sequence({folder.path()}).q, (Matrix{{1, 2}, {3, 45}}));
}

}  // namespace
}  // namespace dfgm::testing
