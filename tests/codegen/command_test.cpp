// dfgm codegen
#include <fmt/core.h>

#include "workshop.hpp"

namespace dfgm::testing {
namespace {

class CodegenCommand : public ::testing::Test {
 protected:
  CodegenCommand() {
    shop.write("my-qp.json",
               R"({"P": [[1, 0], [0, 1]], "A": [[1, 1]], "q": [-2, -2], "l": [2], "u": [2]})");
    shop.write("2x.toml", read_file(source_dir() / "examples/first_controller.toml"));
  }
  static std::string command(const std::string& arguments) {
    return fmt::format("'{}' codegen {}", DFGM_PROGRAM, arguments);
  }
  void expect_error(const std::string& arguments, const std::string& cause) const {
    const Workshop::Run run = shop.run(command(arguments));
    EXPECT_EQ(run.code, 2) << arguments;
    EXPECT_THAT(run.output, ::testing::MatchesRegex("dfgm: [^\n]+\n"));
    EXPECT_THAT(run.output, HasSubstr(cause));
  }

  Workshop shop;
};

TEST_F(CodegenCommand, WritesFourFilesAndSaysWhatTheyCost) {
  const std::string summary =
      shop.succeed(command("2x.toml --prefix Tank -o a/b --precision f32 --iterations 30 --cold"));
  for (const char* part : {"float32, 30 iterations, tolerance 1e-05, cold start", "RAM ", "flash ",
                           "floating-point operations, and", "a/b/Tank_test.c"}) {
    EXPECT_THAT(summary, HasSubstr(part));
  }
  EXPECT_EQ(shop.succeed("LC_ALL=C ls -A a/b"), "Tank.c\nTank.h\nTank_mex.c\nTank_test.c\n");
  EXPECT_THAT(read_file(shop.path() / "a/b/Tank.h"), HasSubstr("#define TANK_FLOAT32 1"));

  const std::string json = shop.succeed(command("my-qp.json --json"));
  EXPECT_THAT(json, ::testing::StartsWith(R"({"prefix":"my_qp","files":["my_qp.h","my_qp.c",)"));
  EXPECT_THAT(json, HasSubstr("l != u there gives invalid_input"));
  const std::string first = read_file(shop.path() / "my_qp.c");
  shop.succeed(command("my-qp.json"));
  EXPECT_EQ(read_file(shop.path() / "my_qp.c"), first);
  EXPECT_THAT(shop.succeed(command("my-qp.json -o \"Jo's code\"")),
              HasSubstr(R"(cc -O2 'Jo'\''s code/my_qp.c' )"));
}

TEST_F(CodegenCommand, NamesTheCauseAndLosesNothing) {
  shop.write("mine_test.c", "int main(void) { return 0; }\n");
  shop.write("flat.json", R"({"P": [[0]], "A": [[1]], "q": [1], "l": [0], "u": [1]})");
  shop.write("bad.toml", "format = 99\n");
  const std::string before = shop.succeed("ls -A");
  expect_error("my-qp.json --prefix 2x", "the prefix '2x'");
  expect_error("2x.toml", "the prefix '2x'");
  expect_error("my-qp.json --prefix mine", "mine_test.c: exists, and dfgm did not write it");
  expect_error("my-qp.json -o mine_test.c/sub", "mine_test.c: is a file");
  expect_error("my-qp.json 2x.toml", "must be the only file");
  expect_error("my-qp.json --iterations 5 --max-steps 5", "excludes");
  expect_error("my-qp.json --tolerance 2", "tolerance");
  expect_error("flat.json -o new --precision f32", "flat.json: P has a condition of inf");
  expect_error("bad.toml", "bad.toml:1");
  expect_error("absent.toml", "absent.toml");
  EXPECT_EQ(shop.succeed("ls -A"), before);
  EXPECT_EQ(read_file(shop.path() / "mine_test.c"), "int main(void) { return 0; }\n");
}

}  // namespace
}  // namespace dfgm::testing
