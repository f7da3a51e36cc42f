#include <sys/resource.h>

#include <cmath>
#include <csignal>

#include "io/files.hpp"
#include "io/helpers.hpp"
#include "io/output.hpp"
#include "io/results.hpp"

namespace dfgm::testing {
namespace {

namespace fs = std::filesystem;

const std::vector<io::TimedResult> two_results{
    {{Status::solved, {0.1, 1.0 / 3}, {1, 2, 3}, -3, 7, {1e-9, 2e-9, 3e-9}, 4e-9, unbounded}, 1.5},
    {{Status::budget_spent, {5e-324, -unbounded}, {4, 5, 6}, std::nan(""), 1000, {}, 0.5, 0.25},
     2.5}};

/// Makes writes fail past a size, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : old_handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &old_limit_);
    const rlimit limit{bytes, old_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &old_limit_);
    std::signal(SIGXFSZ, old_handler_);
  }

 private:
  void (*old_handler_)(int);
  rlimit old_limit_{};
};

std::ptrdiff_t file_count(const ScratchFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), fs::directory_iterator());
}

TEST(Results, ReadBackBitForBit) {
  const ScratchFolder folder;
  for (const char* name : {"a.npz", "a.mat"}) {
    SCOPED_TRACE(name);
    io::save_results(folder.path() / name, two_results);
    const io::Arrays arrays = io::read_arrays(folder.path() / name);
    EXPECT_EQ(arrays.values("format"), Matrix{{1}});
    EXPECT_EQ(arrays.values("x"), (Matrix{{0.1, 1.0 / 3}, {5e-324, -unbounded}}));
    EXPECT_EQ(arrays.values("y"), (Matrix{{1, 2, 3}, {4, 5, 6}}));
    EXPECT_TRUE(std::isnan(arrays.values("objective").data()[1]));
    EXPECT_EQ(arrays.values("iterations").data()[1], 1000);
    EXPECT_EQ(arrays.values("time_us").data()[1], 2.5);
    EXPECT_EQ(arrays.values("complementarity").data()[0], 2e-9);
    EXPECT_EQ(arrays.values("hard_violation").data()[1], 0.5);
    EXPECT_EQ(arrays.values("error_bound").data()[1], 0.25);
    EXPECT_TRUE(arrays.has("status"));
  }
}

TEST(Results, MayHaveNoMultipliers) {
  const ScratchFolder folder;
  const std::vector<io::TimedResult> results{{{.status = Status::solved, .x = {1, 2}}}};
  for (const char* name : {"a.npz", "a.mat"}) {
    io::save_results(folder.path() / name, results);
    EXPECT_EQ(io::read_arrays(folder.path() / name).at("y").shape, (io::Shape{1, 0}));
  }
}

TEST(Results, AsCsvKeepEveryDigit) {
  const ScratchFolder folder;
  io::save_results(folder.path() / "a.csv", two_results);
  EXPECT_EQ(read_file(folder.path() / "a.csv"),
            "format,status,objective,iterations,time_us,violation,complementarity,stationarity,"
            "hard_violation,error_bound,x_0,x_1,y_0,y_1,y_2\n"
            "1,solved,-3,7,1.5,1e-09,2e-09,3e-09,4e-09,Inf,0.1,0.3333333333333333,1,2,3\n"
            "1,budget_spent,NaN,1000,2.5,0,0,0,0.5,0.25,5e-324,-Inf,4,5,6\n");
}

TEST(Csv, KeepsTextAsText) {
  const std::vector<io::OutputArray> table{
      {"=name", {5}, io::Texts{"=1+1", "-x", "1-2", "a,\"b\"", "two\nlines"}}};
  const ScratchFolder folder;
  io::write_arrays(folder.path() / "a.csv", table);
  EXPECT_EQ(read_file(folder.path() / "a.csv"),
            "'=name\n'=1+1\n'-x\n'1-2\n\"a,\"\"b\"\"\"\n\"two\nlines\"\n");
}

TEST(Output, RefusesArraysThatDoNotFit) {
  const ScratchFolder folder;
  std::vector<io::OutputArray> table{{"a", {1}, Vector{1}}, {"b", {2}, Vector{1, 2}}};
  const auto write = [&] { io::write_arrays(folder.path() / "a.csv", table); };
  EXPECT_TRUE(fails_with(write, "differ in their number of rows"));
  table[1].shape = {1};
  EXPECT_TRUE(fails_with(write, "has 2 values"));
  EXPECT_EQ(file_count(folder), 0);
}

TEST(Output, AWriteErrorAtAnyPointLeavesTheOldFile) {
  for (const char* name : {"a.npz", "a.mat", "a.csv"}) {
    ScratchFolder folder;
    const fs::path path = folder.path() / name;
    io::save_results(path, two_results);
    const std::size_t size = fs::file_size(path);
    folder.write(name, "old");
    for (std::size_t missing = 1; missing <= size; missing += 7) {
      const auto save = [&] {
        const FileSizeLimit limit(size - missing);
        io::save_results(path, two_results);
      };
      ASSERT_TRUE(fails_with(save, std::string(name) + ": cannot")) << missing;
      ASSERT_EQ(read_file(path), "old");
      ASSERT_EQ(file_count(folder), 1);
    }
  }
}

TEST(OutputDeathTest, CtrlCDuringAWriteLeavesTheWholeFileAndNoOther) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    ScratchFolder folder;
    const fs::path path = folder.write("a.csv", "old");
    const auto interrupted = [&] {
      std::signal(number, SIG_DFL);
      io::replace_file(path, [&](const fs::path& temporary) {
        std::raise(number);
        io::write_bytes(temporary, "new");
      });
    };
    EXPECT_EXIT(interrupted(), ::testing::KilledBySignal(number), "");
    EXPECT_EQ(read_file(path), "new");
    EXPECT_EQ(file_count(folder), 1);
  }
}

TEST(Output, ReplacingKeepsLinksAndPermissions) {
  ScratchFolder folder;
  const fs::path target = folder.write("a.npz", "old");
  const fs::path link = folder.path() / "link.npz";
  const fs::perms permissions = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(target, permissions);
  fs::create_symlink(target, link);
  io::save_results(link, two_results);
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_TRUE(io::read_arrays(target).has("x"));
  EXPECT_EQ(fs::status(target).permissions(), permissions);
}

TEST(Output, ThePathIsCheckedWithoutATrace) {
  ScratchFolder folder;
  io::check_arrays_path(folder.write("old.csv", "old"));
  io::check_arrays_path(folder.path() / "new.MAT");
  EXPECT_EQ(read_file(folder.path() / "old.csv"), "old");
  EXPECT_EQ(file_count(folder), 1);

  fs::create_directory(folder.path() / "folder.csv");
  const auto check = [&](const char* name) {
    return [path = folder.path() / name] { io::check_arrays_path(path); };
  };
  EXPECT_TRUE(fails_with(check("a.txt"), "a.txt: the name of an output file must end in"));
  EXPECT_TRUE(fails_with(check("absent/a.csv"), "No such file or directory"));
  EXPECT_TRUE(fails_with(check("folder.csv"), "not a plain file"));
}

}  // namespace
}  // namespace dfgm::testing
