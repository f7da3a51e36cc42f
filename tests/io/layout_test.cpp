// How named arrays become a sequence, whatever the format.

#include <array>
#include <cmath>
#include <map>

#include "dfgm/solver.hpp"
#include "io/helpers.hpp"
#include "io/layout.hpp"
#include "io/output.hpp"

namespace dfgm::testing {
namespace {

using Contents = std::map<std::string, Matrix>;
using RowList = std::vector<std::size_t>;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

const Contents own_layout{{"P", Matrix::identity(2)},
                          {"q", {{-2, -2}}},
                          {"A", {{1, 2}, {0, 1}, {3, 0}}},
                          {"l", {{0, 0, 0}}},
                          {"u", {{1, 5, 7}}}};

Contents with(Contents changes, Contents base = own_layout) {
  changes.merge(base);
  return changes;
}

Contents without(const std::string& name, Contents base = own_layout) {
  base.erase(name);
  return base;
}

class Layouts : public ::testing::Test {
 protected:
  std::filesystem::path save(const Contents& contents) {
    std::vector<io::OutputArray> arrays;
    for (const auto& [name, M] : contents) {
      arrays.push_back(
          {name, {M.rows(), M.cols()}, Vector(M.data(), M.data() + M.rows() * M.cols())});
    }
    auto path = folder_.path() / (std::to_string(files_++) + ".npz");
    io::write_npz(path, arrays);
    return path;
  }

  io::Sequence load(const Contents& contents) { return io::load_sequence({save(contents)}); }

 private:
  ScratchFolder folder_;
  int files_ = 0;
};

TEST_F(Layouts, OneVectorServesEverySample) {
  const auto sequence = load(with({{"q", {{1, 2}, {3, 4}}}, {"u", {{1}, {5}, {7}}}, {"r", {{9}}}}));
  EXPECT_EQ(sequence.q, (Matrix{{1, 2}, {3, 4}}));
  EXPECT_EQ(sequence.u, (Matrix{{1, 5, 7}, {1, 5, 7}}));
  EXPECT_EQ(sequence.r, (Vector{9, 9}));
}

TEST_F(Layouts, BoundsAndConstantsMayVaryWhileQIsFixed) {
  const auto sequence = load(with({{"l", {{0, 0, 0}, {-1, -2, -3}}}, {"r", {{8, 9}}}}));
  EXPECT_EQ(sequence.q, (Matrix{{-2, -2}, {-2, -2}}));
  EXPECT_EQ(sequence.l, (Matrix{{0, 0, 0}, {-1, -2, -3}}));
  EXPECT_EQ(sequence.r, (Vector{8, 9}));
}

TEST_F(Layouts, HugeBoundsBecomeInfinite) {
  const auto sequence =
      load(with({{"l", {{-1e20, -1e30, -1e10}}}, {"u", {{1e20, unbounded, 9e19}}}}));
  EXPECT_EQ(sequence.l, (Matrix{{-unbounded, -unbounded, -1e10}}));
  EXPECT_EQ(sequence.u, (Matrix{{unbounded, unbounded, 9e19}}));
}

TEST_F(Layouts, RowsMayBeAbsentOrEmpty) {
  for (const Contents& contents : {without("A", without("l", without("u"))),
                                   with({{"A", Matrix(0, 2)}, {"l", {}}, {"u", {}}})}) {
    const auto sequence = load(contents);
    EXPECT_TRUE(sequence.problem.A.empty());
    EXPECT_EQ(sequence.l, Matrix(1, 0));
    EXPECT_EQ(sequence.u, Matrix(1, 0));
  }
}

TEST_F(Layouts, QpsolversRowsAreGThenAThenBounds) {
  const auto sequence = load({{"P", Matrix::identity(2)},
                              {"q", {{0, 0}}},
                              {"G", {{1, 2}}},
                              {"h", {{3}}},
                              {"A", {{4, 5}}},
                              {"b", {{6}}},
                              {"lb", {{7, 1e10}}}});
  EXPECT_EQ(sequence.problem.A, (Matrix{{1, 2}, {4, 5}, {1, 0}, {0, 1}}));
  EXPECT_EQ(sequence.l, (Matrix{{-unbounded, 6, 7, 1e10}}));
  EXPECT_EQ(sequence.u, (Matrix{{3, 6, unbounded, unbounded}}));
  EXPECT_EQ(sequence.problem.equalities, RowList{1});
}

TEST_F(Layouts, BoundsAloneAreQpsolvers) {
  const auto sequence = load({{"P", Matrix::identity(2)}, {"q", {{0, 0}}}, {"ub", {{1, 2}}}});
  EXPECT_EQ(sequence.problem.A, Matrix::identity(2));
  EXPECT_EQ(sequence.u, (Matrix{{1, 2}}));
}

TEST_F(Layouts, QpoasesHasASampleInEachColumnEvenWhenSquare) {
  const auto sequence = load({{"H", Matrix::identity(2)},
                              {"g", {{1, 2}, {3, 4}}},
                              {"A", {{1, 1}}},
                              {"lbA", {{-1e20, -9e9}}},
                              {"ub", {{5}, {2e10}}}});
  EXPECT_EQ(sequence.q, (Matrix{{1, 3}, {2, 4}}));
  EXPECT_EQ(sequence.l,
            (Matrix{{-unbounded, -unbounded, -unbounded}, {-9e9, -unbounded, -unbounded}}));
  EXPECT_EQ(sequence.u, (Matrix{{unbounded, 5, 2e10}, {unbounded, 5, 2e10}}));
}

TEST_F(Layouts, ScipyAndQuadprogRowsAreInequalitiesThenEqualitiesThenBounds) {
  using Names = std::array<std::string, 6>;
  for (const auto& [P, q, G, h, A, b] :
       {Names{"P", "q", "A_ub", "b_ub", "A_eq", "b_eq"}, Names{"H", "f", "A", "b", "Aeq", "beq"},
        Names{"H", "f", "Aineq", "bineq", "Aeq", "beq"}}) {
    const Contents cost{{P, Matrix::identity(2)}, {q, {{1}, {2}}}};
    const auto sequence = load(
        with({{G, {{1, 2}}}, {h, {{3}}}, {A, {{4, 5}}}, {b, {{6}}}, {"lb", {{7, 8}}}, {"ub", {}}},
             cost));
    EXPECT_EQ(sequence.q, (Matrix{{1, 2}}));
    EXPECT_EQ(sequence.problem.A, (Matrix{{1, 2}, {4, 5}, {1, 0}, {0, 1}}));
    EXPECT_EQ(sequence.l, (Matrix{{-unbounded, 6, 7, 8}}));
    EXPECT_EQ(sequence.u, (Matrix{{3, 6, unbounded, unbounded}}));
    EXPECT_EQ(load(with({{G, {{1, 2}}}, {h, {{3}}}}, cost)).l, Matrix{{-unbounded}});
    EXPECT_TRUE(refused(save(with({{A, {{4, 5}}}}, cost)), b + " is missing"));
  }
}

TEST_F(Layouts, ScipyBoundsArePairs) {
  const Contents cost{{"P", Matrix::identity(2)}, {"q", {{0, 0}}}};
  const auto sequence = load(with({{"bounds", {{1, 2}, {not_a_number, 4}}}}, cost));
  EXPECT_EQ(sequence.l, (Matrix{{1, -unbounded}}));
  EXPECT_EQ(sequence.u, (Matrix{{2, 4}}));
  EXPECT_EQ(load(with({{"bounds", {{1, 2}}}}, cost)).u, (Matrix{{2, 2}}));
  EXPECT_TRUE(refused(save(with({{"bounds", Matrix(2, 3)}}, cost)), "bounds is 2 x 3"));
}

TEST_F(Layouts, QuadprogTakesTheSymmetricPartOfATriangle) {
  EXPECT_EQ(load({{"H", {{2, 1}, {0, 2}}}, {"f", {{0, 0}}}}).problem.P,
            (Matrix{{2, 0.5}, {0.5, 2}}));
}

TEST_F(Layouts, FilesThatOnceLostTheirLimitGiveTheRightMinimiser) {
  const auto minimiser = [this](const Contents& contents) {
    const io::Sequence s = load(contents);
    return Solver(s.problem).solve(s.q.row(0), s.l.row(0), s.u.row(0)).x.at(0);
  };
  EXPECT_NEAR(minimiser({{"P", {{1}}}, {"q", {{-2}}}, {"A_ub", {{1}}}, {"b_ub", {{1}}}}), 1, 1e-9);
  EXPECT_NEAR(minimiser({{"H", {{1}}}, {"g", {{-3e10}}}, {"ub", {{2e10}}}}), 2e10, 20);
}

TEST_F(Layouts, AnUnknownArrayThatCouldBeDataIsNamed) {
  EXPECT_TRUE(
      refused(save({{"P", {{1}}}, {"q", {{-2}}}, {"xmax", {{1}}}}), "'xmax' is not a known"));
  const Contents strays{{"cap", Matrix(2, 1)}, {"d", Matrix(1, 3)}, {"C", Matrix(7, 2)},
                        {"u_max", {{1}}},      {"lower", {{1}}},    {"output_limit", Matrix(1, 7)},
                        {"intcon", {{1}}},     {"x_cap", {{1}}}};
  for (const auto& stray : strays) {
    EXPECT_TRUE(refused(save(with({stray})), "'" + stray.first + "' is not a known name"));
  }
  for (const char* name : {"x", "x0", "x_opt", "note_cap"}) {
    EXPECT_EQ(load(with({{name, Matrix(2, 1)}})).u, own_layout.at("u")) << name;
  }
}

TEST_F(Layouts, MixturesAreRefused) {
  for (const char* name : {"H", "g", "G", "h", "b", "lb", "ub", "lbA", "Aeq", "A_ub"}) {
    EXPECT_TRUE(refused(save(with({{name, {{1, 1}}}})), "mixes layouts")) << name;
  }
}

TEST_F(Layouts, UnrelatedArraysAreIgnored) {
  for (const char* name : {"x", "iter", "n", "m", "B", "Q", "R", "L", "max_iter", "N"}) {
    EXPECT_EQ(load(with({{name, {{1}}}})).problem.A, own_layout.at("A")) << name;
  }
}

TEST_F(Layouts, NamesThatLookMeantAreNotIgnored) {
  for (const char* name : {"softLinear", "soft_liner", "sotf_quadratic", "soft_quad"}) {
    EXPECT_TRUE(refused(save(with({{name, {{1, 1, 1}}}})), "is not a known name")) << name;
  }
  EXPECT_TRUE(refused(save({{"H", {{1}}}, {"g", {{1}}}, {"LB", {{1}}}}), "did you mean lb?"));
}

TEST_F(Layouts, MissingArraysAreNamed) {
  for (const std::string name : {"P", "q", "A", "l", "u"}) {
    EXPECT_TRUE(refused(save(without(name)), name + " is missing"));
  }
  EXPECT_TRUE(refused(save(without("l", without("u"))), "A has no bounds"));
}

TEST_F(Layouts, MismatchedShapesAreNamed) {
  EXPECT_TRUE(refused(save(with({{"P", Matrix(2, 3)}})), "P is 2 x 3, but must be square"));
  EXPECT_TRUE(refused(save(with({{"A", Matrix(2, 3)}})), "A is 2 x 3, but must have 2 columns"));
  EXPECT_TRUE(refused(save(with({{"q", Matrix(2, 5)}})), "q is 2 x 5, but must be a vector of 2"));
  EXPECT_TRUE(refused(save(with({{"q", Matrix()}})), "q is 0 x 0"));
  EXPECT_TRUE(refused(save(with({{"u", Matrix(1, 1)}})), "u is 1 x 1"));
  EXPECT_TRUE(refused(save(with({{"r", Matrix(1, 2)}})), "r is 1 x 2"));
  EXPECT_TRUE(refused(save(with({{"soft_linear", Matrix(1, 2)}})), "soft_linear is 1 x 2"));
  EXPECT_TRUE(refused(save(with({{"q", Matrix(4, 2)}, {"l", Matrix(5, 3)}})),
                      "l has 5 samples, but q has 4"));
}

TEST_F(Layouts, OnlySamplesMayHoldWhatIsNotFinite) {
  EXPECT_TRUE(refused(save(with({{"P", {{1, 0}, {not_a_number, 1}}}})), "P(1, 0) is NaN"));
  EXPECT_TRUE(
      refused(save(with({{"A", {{1, 2}, {0, 1}, {3, unbounded}}}})), "A(2, 1) is infinite"));
  const auto sequence = load(with({{"q", {{not_a_number, 0}}}, {"l", {{not_a_number, 6, 0}}}}));
  EXPECT_TRUE(std::isnan(sequence.q(0, 0)));
  EXPECT_TRUE(std::isnan(sequence.l(0, 0)));
  EXPECT_GT(sequence.l(0, 1), sequence.u(0, 1));
}

TEST_F(Layouts, OnlyFormatOneIsRead) {
  EXPECT_EQ(load(with({{"format", {{1}}}})).q, own_layout.at("q"));
  EXPECT_TRUE(refused(save(without("P", with({{"format", {{2}}}}))), "use a later dfgm"));
  EXPECT_TRUE(refused(save(with({{"format", {{0}}}})), "must be 1"));
}

TEST_F(Layouts, EqualitiesAreHardFiniteAndHoldInEverySample) {
  const auto equalities = [this](const Contents& changes) {
    return load(with(changes)).problem.equalities;
  };
  EXPECT_EQ(equalities({{"l", {{1, 5, 7}, {1, 4, not_a_number}}}}), (RowList{0, 2}));
  EXPECT_EQ(equalities({{"l", {{1e20, not_a_number, 7}}}, {"u", {{1e20, 5, 7}}}}), RowList{2});
  EXPECT_EQ(
      equalities(
          {{"l", {{1, 5, 7}}}, {"soft_linear", {{1, 0, 0}}}, {"soft_quadratic", {{0, 0, 1}}}}),
      RowList{1});
}

TEST_F(Layouts, FilesJoinInTheOrderGiven) {
  const auto first = save(with({{"q", {{1, 2}, {3, 4}}}, {"l", {{1, 5, 0}}}, {"r", {{1}}}}));
  const auto second = save(with({{"l", {{1, 0, 0}}}, {"soft_linear", {{0, 0, 0}}}}));
  const auto sequence = io::load_sequence({second, first});
  EXPECT_EQ(sequence.problem.A, own_layout.at("A"));
  EXPECT_EQ(sequence.q, (Matrix{{-2, -2}, {1, 2}, {3, 4}}));
  EXPECT_EQ(sequence.l, (Matrix{{1, 0, 0}, {1, 5, 0}, {1, 5, 0}}));
  EXPECT_EQ(sequence.r, (Vector{0, 1, 1}));
  EXPECT_EQ(sequence.problem.equalities, RowList{0});
}

TEST_F(Layouts, FilesWithOtherMatricesOrWeightsDoNotJoin) {
  const Contents changes{{"P", {{2, 0}, {0, 1}}},
                         {"A", Matrix(3, 2)},
                         {"soft_linear", {{0, 0, 1}}},
                         {"soft_quadratic", {{0, 0, 1}}}};
  for (const auto& change : changes) {
    const std::vector paths{save(own_layout), save(with({change}))};
    EXPECT_TRUE(fails_with([&] { io::load_sequence(paths); }, change.first + " differs"));
  }
}

/// The arrays have shapes but no values, so any attempt to read one throws something else.
::testing::AssertionResult too_large(std::size_t n, std::size_t m, std::size_t samples) {
  io::Arrays arrays;
  arrays.add("P", {.shape = {n, n}});
  arrays.add("q", {.shape = {samples, n}});
  arrays.add("G", {.shape = {m, n}});
  arrays.add("h", {.shape = {m}});
  return fails_with([&] { stack_sequence(arrays, recognise_layout(arrays, io::Source::other)); },
                    "past the limit");
}

TEST(Limits, AreCheckedBeforeAnyValueIsRead) {
  EXPECT_TRUE(too_large(max_variables + 1, 1, 1));
  EXPECT_TRUE(too_large(1, max_rows + 1, 1));
  EXPECT_TRUE(too_large(1, 1, io::max_samples + 1));
  EXPECT_TRUE(too_large(1, max_rows, 5000));
}

}  // namespace
}  // namespace dfgm::testing
