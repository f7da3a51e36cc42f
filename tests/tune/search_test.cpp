#include <gmock/gmock.h>

#include <algorithm>
#include <limits>

#include "functions.hpp"

namespace dfgm::testing {
namespace {

class EachMethod : public ::testing::TestWithParam<std::string> {};

/// Every point that the method asks for.
std::vector<Vector> points_of(const std::string& method, const Function& function,
                              std::size_t dimensions, std::size_t budget, std::uint64_t seed = 1) {
  std::vector<Vector> points;
  const auto recording = [&](const Vector& x) { return function(points.emplace_back(x)); };
  minimise(method, recording, dimensions, budget, seed);
  return points;
}

bool is_in_cube(const Vector& x) {
  return std::ranges::all_of(x, [](double entry) { return entry >= 0 && entry <= 1; });
}

TEST_P(EachMethod, ClearlyBeatsRandomSearch) {
  if (GetParam() == "random") {
    EXPECT_LT(minimise("random", sphere, 8, 1000, 0).score, sphere(Vector(8, 0.5)) / 2);
    return;
  }
  Vector own;
  Vector random;
  for (std::uint64_t seed = 0; seed < 7; ++seed) {
    own.push_back(minimise(GetParam(), sphere, 8, 1000, seed).score);
    random.push_back(minimise("random", sphere, 8, 1000, seed).score);
  }
  std::ranges::sort(own);
  std::ranges::sort(random);
  EXPECT_LT(own.back(), random.front());
  EXPECT_LT(own[3], random[3] / 5);
}

TEST_P(EachMethod, SpendsExactlyItsBudgetInsideTheCube) {
  const Function corner = [](const Vector& x) { return x.front() - 2 * x.back(); };
  for (const std::size_t dimensions : {1, 2, 30}) {
    for (const std::size_t budget : {0, 1, 7, 333}) {
      const std::vector<Vector> points = points_of(GetParam(), corner, dimensions, budget);
      EXPECT_EQ(points.size(), budget);
      EXPECT_TRUE(std::ranges::all_of(points, is_in_cube));
    }
  }
}

TEST_P(EachMethod, DependsOnlyOnItsSeed) {
  const std::vector<Vector> points = points_of(GetParam(), rastrigin, 3, 200);
  EXPECT_EQ(points, points_of(GetParam(), rastrigin, 3, 200));
  EXPECT_NE(points, points_of(GetParam(), rastrigin, 3, 200, 2));
}

TEST_P(EachMethod, GoesOnAfterScoresThatAreNoNumbers) {
  using Limits = std::numeric_limits<double>;
  for (const double bad :
       {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(), Limits::max()}) {
    const Function holed = [bad](const Vector& x) { return x[0] > 0.4 ? bad : sphere(x); };
    EXPECT_TRUE(std::ranges::all_of(points_of(GetParam(), holed, 2, 400), is_in_cube));
    EXPECT_LT(minimise(GetParam(), holed, 2, 400, 1).score, 1) << bad;
  }
}

TEST_P(EachMethod, OutlastsAPlateauAndItsOwnConvergence) {
  const Function nothing = [](const Vector&) { return std::nan(""); };
  for (const Function& function : {nothing, Function(sphere)}) {
    EXPECT_TRUE(std::ranges::all_of(points_of(GetParam(), function, 2, 3000), is_in_cube));
  }
  EXPECT_EQ(minimise(GetParam(), nothing, 2, 50, 0).score, design::search::failed);
}

INSTANTIATE_TEST_SUITE_P(Search, EachMethod, ::testing::ValuesIn(method_names()),
                         [](const auto& method) {
                           std::string name = method.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST(Search, EvolutionLearnsACurvedValley) {
  EXPECT_LT(minimise("evolutionary", rosenbrock, 4, 3000, 0).score, 1e-9);
}

TEST(Search, DrawsAreThoseOfTheStandardsEngine) {
  design::search::Random random(5489);
  for (int k = 1; k < 10'000; ++k) random.uniform();
  EXPECT_EQ(random.uniform(), static_cast<double>(9981545732273789042U >> 11U) * 0x1p-53);

  const Vector z = random.normals(20'000);
  EXPECT_NEAR(design::dot(z, z) / 20'000, 1, 0.03);
  Vector counts(3);
  for (int k = 0; k < 4000; ++k) ++counts[random.roulette(Vector{1, 0, 3})];
  EXPECT_NEAR(counts[0], 1000, 100);
  EXPECT_EQ(counts[1], 0);
}

}  // namespace
}  // namespace dfgm::testing
