// Values that a controller file takes from other files.
#include "controller_files.hpp"
#include "io/npy.hpp"
#include "io/output.hpp"

namespace dfgm::testing {
namespace {

class ModelFiles : public ControllerFiles {
 protected:
  /// A controller file whose model is in a JSON file with these members after A, B and C. Line 4 is
  /// the first that follows.
  std::string with_json(const std::string& members) {
    folder.write("m.json",
                 R"({"A": [[0.5, 0], [0, 0.5]], "B": [1, 2], "C": [3, 4])" + members + "}");
    return "horizon.steps = 3\n[model]\nfile = 'm.json'\n";
  }
};

TEST_F(ModelFiles, ReadsMatAndNpzBesideTheControllerFile) {
  std::filesystem::create_directory(folder.path() / "sub");
  const std::vector arrays{io::OutputArray::of("A", {{0.5, 1}, {0, 0.5}}),
                           io::OutputArray::of("B", {{1.0}, {2.0}}),
                           io::OutputArray::of("C", {{3, 4}}), io::OutputArray::of("D", {{5.0}}),
                           io::OutputArray{"Ts", {}, Vector{0.25}}};
  for (const std::string name : {"m.mat", "m.npz"}) {
    io::write_arrays(folder.path() / "sub" / name, arrays);
    const io::Specification file = read("horizon.steps = 3\nmodel.file = 'sub\\" + name + "'");
    EXPECT_EQ(file.design.model.A, (Matrix{{0.5, 1}, {0, 0.5}}));
    EXPECT_EQ(file.design.model.D, Matrix{{5.0}});
    EXPECT_EQ(file.design.model.sample_time, 0.25);
    EXPECT_FALSE(file.design.model.continuous);
    EXPECT_EQ(file.sources.back(), folder.path() / "sub" / name);
  }
}

TEST_F(ModelFiles, SampleTimeInTheFileIsHonouredOrRefused) {
  EXPECT_TRUE(read(with_json(R"(, "Ts": 0)") + "sample_time = 1").design.model.continuous);
  EXPECT_EQ(read(with_json(R"(, "Ts": -1)") + "sample_time = 2").design.model.sample_time, 2);
  EXPECT_EQ(read(with_json(R"(, "dt": 3)")).design.model.B, (Matrix{{1.0}, {2.0}}));
  EXPECT_TRUE(refuses(with_json(R"(, "dt": 3)") + "sample_time = 1",
                      ":4: model.sample_time is 1, but the model's file has 3"));
  EXPECT_TRUE(refuses(with_json(R"(, "Ts": 3)") + "continuous = true", ":4: model.continuous"));
  EXPECT_TRUE(refuses(with_json(R"(, "Ts": 0)") + "continuous = false", ":4: model.continuous"));
  EXPECT_TRUE(refuses(with_json(R"(, "Ts": 0)"), "model.sample_time is missing"));
  EXPECT_TRUE(refuses(with_json(R"(, "Ts": 1, "dt": 2)"), "two sample times"));
}

TEST_F(ModelFiles, PythonsNoneAndTrueAreNoSampleTimes) {
  const std::string none = with_json(R"(, "dt": null)") + "sample_time = 2\n";
  EXPECT_TRUE(read(none).design.model.continuous);
  EXPECT_FALSE(read(none + "continuous = false").design.model.continuous);
  const std::string any = with_json(R"(, "dt": true)");
  EXPECT_TRUE(refuses(any, "model.sample_time is missing"));
  EXPECT_EQ(read(any + "sample_time = 2").design.model.sample_time, 2);
  EXPECT_TRUE(refuses(any + "sample_time = 2\ncontinuous = true", "says that it is discrete"));
}

std::string model_with_poles(const std::string& A) {
  return "horizon.steps = 3\n[model]\nB = [0, 1]\nC = [1, 0]\nsample_time = 0.1\nA = " + A + "\n";
}

TEST_F(ModelFiles, AModelThatLooksContinuousMustSayWhatItIs) {
  for (const char* A : {"[[0, 1], [-0.5, -0.8]]", "[[0, 1], [0, -0.2]]", "[[0, 1], [-0.25, 0]]",
                        "[[0, 1], [9.81, 0]]", "[[1e-17, 1e6], [0, -1e-5]]"}) {
    EXPECT_TRUE(refuses(model_with_poles(A), "model.continuous is missing")) << A;
    EXPECT_TRUE(read(model_with_poles(A) + "continuous = true").design.model.continuous);
    EXPECT_FALSE(read(model_with_poles(A) + "continuous = false").design.model.continuous);
  }
  folder.write("m.json", R"({"A": -0.5, "B": 1, "C": 1})");
  const std::string text = "horizon.steps = 3\nmodel = {file = 'm.json', sample_time = 1}";
  EXPECT_TRUE(refuses(text, ":2: model.continuous is missing"));
  folder.write("m.json", R"({"A": -0.5, "B": 1, "C": 1, "Ts": 1})");
  EXPECT_FALSE(read(text).design.model.continuous);
  EXPECT_TRUE(refuses(cart + "[simulation]\nsteps = 1\n[plant]\nA = [[0, 1], [0, -2]]\n"
                             "B = [0, 1]\nC = [1, 0]",
                      "plant.continuous is missing"));
}

TEST_F(ModelFiles, AModelThatCouldBeSampledNeedNotSaySo) {
  for (const char* A : {"[[0, 1], [0, 0]]", "[[0, 1], [-1e-17, 0]]", "[[0.3, 0.1], [-0.9, -0.3]]",
                        "[[0.9, 1], [0, -0.5]]", "[[1, 1], [0, -1]]", "[[3, 1], [0, 0]]"}) {
    EXPECT_FALSE(read(model_with_poles(A)).design.model.continuous) << A;
  }
}

TEST_F(ModelFiles, MatlabsInputDelayIsInSecondsOrInSamples) {
  const auto delay = [this](const std::string& Ts) {
    return read(with_json(R"(, "InputDelay": 2, "OutputDelay": 0, "InternalDelay": [], "Ts": )" +
                          Ts) +
                "sample_time = 0.5")
        .design.model.input_delay;
  };
  EXPECT_EQ(delay("0"), Vector{2});
  EXPECT_EQ(delay("0.5"), Vector{1});
  EXPECT_EQ(delay("-1"), Vector{1});
  for (const std::string name : {"OutputDelay", "InternalDelay"}) {
    EXPECT_TRUE(refuses(with_json(R"(, "Ts": 1, ")" + name + "\": 2"), name + " cannot be used"));
  }
}

TEST_F(ModelFiles, WhatLiesBesideTheModelsStructIsNotDropped) {
  const std::string model = R"({"s.A": 0.5, "s.B": 1, "s.C": 1, )";
  for (const std::string member : {R"("Ts": 0})", R"("input_delay": 2})"}) {
    folder.write("m.json", model + member);
    EXPECT_TRUE(refuses("model.file = 'm.json'", "is outside the model's struct"));
  }
}

TEST_F(ModelFiles, NothingOfTheModelIsDropped) {
  EXPECT_TRUE(refuses(with_json(R"(, "D": 1)") + "D = 0", ":4: model.D is given here and in"));
  EXPECT_TRUE(refuses(with_json(R"(, "d": 1)"), "d looks like the feed-through"));
  EXPECT_TRUE(refuses(with_json(R"(, "InputDelay": 2)"), "InputDelay cannot be used"));
  const std::string square = with_json(R"(, "Ts": 1, "E": [[2, 0], [0, 2]])");
  EXPECT_TRUE(refuses(square, "as a descriptor model does"));
  EXPECT_EQ(read(square + "[model.disturbances]").design.model.E.cols(), 2);
  EXPECT_EQ(read(with_json(R"(, "Ts": 1, "input_delay": [2])")).design.model.input_delay,
            Vector{2});
}

TEST_F(ModelFiles, MatlabObjectGetsTheExportLine) {
  EXPECT_TRUE(refuses("model.file = '" + fixture("object_v7.mat").string() + "'", "= ssdata("));
}

TEST_F(ModelFiles, AnyValueCanComeFromAFile) {
  folder.write("A.csv", "0,5;0\r\n0;0,25\r\n");
  folder.write("r.csv", "y2,y1\n1,2\n3,4\n");
  folder.write("w.json", R"({"input": [1, 2], "S": [3, 4]})");
  folder.write("x.npy", io::format_npy({"", {2}, Vector{7, 8}}));
  const std::string text = replaced(pair, "[[0.5, 0], [0, 0.5]]", "'A.csv'") +
                           "[simulation]\nsteps = 2\nreference = 'r.csv'\ninitial_state = 'x.npy'\n"
                           "[weights]\ninput = 'w.json'\n";
  const io::Specification file = read(text + "rate = 'w.json:S'");
  EXPECT_EQ(file.design.model.A, (Matrix{{0.5, 0}, {0, 0.25}}));
  EXPECT_EQ(file.design.weights.input, (Matrix{{1, 2}}));
  EXPECT_EQ(file.design.weights.rate, (Matrix{{3, 4}}));
  EXPECT_EQ(file.scenario.reference, (Matrix{{2, 1}, {4, 3}}));
  EXPECT_EQ(file.scenario.initial_state, (Vector{7, 8}));

  EXPECT_TRUE(refuses(text + "rate = 'w.json'", "choose one as in \"w.json:S\""));
  folder.write("r.csv", "1,2\n3,x\n");
  EXPECT_TRUE(refuses(text, "r.csv: line 2, column 2: 'x' is not a number"));
}

}  // namespace
}  // namespace dfgm::testing
