#include <random>

#include "controller_files.hpp"
#include "dfgm/error.hpp"
#include "io/csv_columns.hpp"
#include "io/text.hpp"

namespace dfgm::testing {
namespace {

Matrix clean_values() { return {{1.5, -2}, {0.25, 1e3}}; }

Matrix table_of(std::string_view bytes, std::size_t columns = 2) {
  return io::read_csv(io::decode_text(bytes), {columns}, "A", {});
}

::testing::AssertionResult csv_refused(std::string_view text, std::string_view cause,
                                       std::size_t columns = 2) {
  return fails_with([&] { table_of(text, columns); }, cause);
}

io::Columns level_and_flow() { return {2, {"level", "flow"}, {"m", "l/s"}}; }
io::Columns level_alone() { return {1, {"level"}}; }
io::Columns unnamed_pair() {
  return {.count = 2, .names = {"y1", "y2"}, .names_are_defaults = true};
}

/// Sampled every 0.5 s.
Matrix series_of(std::string_view bytes, const io::Columns& signals = level_and_flow()) {
  return io::read_csv(io::decode_text(bytes), signals, "reference", 0.5);
}

::testing::AssertionResult series_refused(std::string_view text, std::string_view cause,
                                          const io::Columns& signals = level_and_flow()) {
  return fails_with([&] { series_of(text, signals); }, cause);
}

TEST(Csv, ReadsWhatSpreadsheetsAndScriptsSave) {
  for (const char* text : {
           "1.5,-2\n0.25,1000",
           "\uFEFF1.5,-2\r\n0.25,1e3\r\n",
           "1.5,-2\r0.25,1000\r",
           "1,5;-2\n0,25;1000\n",
           "1.5;-2\n0.25;1000\n",
           "1,5\t-2\n0,25\t1,0E+03\n",
           "1.5,\t-2\n0.25,\t1000\n",
           "  1.5   -2\n  .25  +1000.\n",
           "\"1,5\",\"-2\"\n\"0,25\",\"1.000,0\"\n",
           "1.5,\u22122\n0.25,\"1,000.00\"\n",
           "sep=|\n1.5|-2\n0.25|1000\n",
           "Run 7; set points, as agreed\n\na,b\nm,m/s\n1.5,-2\n\n0.25,1000\n,\n",
           "Exported;2024-01-05\na;b;;\n1,5;-2;;\n0,25;1000;;\n;;;\n",
           "2024 reference profile\n1.5,-2\n0.25,1000\n",
           ",,\n,a,b\n,1.5,-2\n,0.25,1000\n",
           "\"two\nlines\",\"a \"\"b\"\"\"\n1.5,-2\n0.25,1000\n",
           "# a,b\n1.5,-2\n# 9,9\n0.25,1000\n",
           "a;b;remark\n1,5;-2;first, of two\n0,25;1000;last\n",
           "a,b,remark\n１.５,-2\n0.25,1000,last\n",
           "H\xF6he,I1\n1.5,-2\n0.25,1000\n",
           "θ1,温度2\n1/s,K\n1.5,-2\n0.25,1000\n",
       }) {
    EXPECT_EQ(table_of(text), clean_values()) << text;
  }
}

TEST(Csv, TakesNoBadNumberForAHeader) {
  EXPECT_TRUE(csv_refused("1.5,x\n2,3\n", "line 1, column 2: 'x' is not a number"));
  EXPECT_TRUE(csv_refused("a,b\n1.5x,2y\n2,3\n", "line 2, column 1: '1.5x'"));
  EXPECT_TRUE(csv_refused("about 1.5\n2\n", "line 1: 'about 1.5' is not a number", 1));
  for (const std::string cell : {"about 1.5", "n.a.", "-"}) {
    EXPECT_TRUE(csv_refused("level\n" + cell + "\n2\n", "line 2: '" + cell + "' is not a", 1));
  }
  for (const std::string cell :
       {"1.O", "O.5", "1..5", "NaN", "#N/A", "#DIV/0!", "#Н/Д", "#YOK", "5%", "1.5 m"}) {
    EXPECT_TRUE(csv_refused(cell + "\n2\n3\n", "line 1, column 1: '" + cell + "'", 1));
    EXPECT_TRUE(csv_refused("2\n" + cell + "\n3\n", "line 2, column 1: '" + cell + "'", 1));
  }
}

TEST(Csv, NamesTheLineOfAFault) {
  EXPECT_TRUE(csv_refused("1,2\n\n3\n", "line 3, column 2: the cell is empty"));
  EXPECT_TRUE(csv_refused("1 2\n3\n", "line 2 has 1 cells, but line 1 has 2"));
  EXPECT_TRUE(csv_refused("1,,2\n", "line 1, column 2: the cell is empty"));
  EXPECT_TRUE(csv_refused("1,2\ntotal,3\n", "line 2, column 1: 'total'"));
  EXPECT_TRUE(csv_refused("1,2\n\"3,4\n", "line 2: a quote opens"));
  EXPECT_TRUE(csv_refused("1e999\n", "outside the range"));
  EXPECT_TRUE(csv_refused(",0\n#0\n,x\n", "line 3, column 2: 'x'"));
  EXPECT_TRUE(csv_refused("a,b\n", "holds no numbers"));
}

TEST(Csv, RefusesWhatIsAmbiguous) {
  EXPECT_TRUE(csv_refused("1.500;2\n", "'1.500' may mark decimals or thousands"));
  EXPECT_TRUE(csv_refused("0,5;1.234\n", "'1.234' may mark decimals or thousands"));
  EXPECT_TRUE(csv_refused("1,500\t2\n", "'1,500' may mark decimals or thousands"));
  EXPECT_TRUE(csv_refused("0,5;0.5\n", "'0.5' does not fit the decimal mark ','"));
  EXPECT_TRUE(csv_refused("0,1\n1.0,2.5\n", "line 1 may number the columns"));
  EXPECT_TRUE(csv_refused("0,5\n1,5\n", "line 1: '0,5' may be one number or two", 1));
  EXPECT_TRUE(csv_refused("Title\n0,5\n1,5\n2,7\n", "may be one number or two", 1));
}

TEST(Csv, ReadsOneColumnWithDecimalCommas) {
  for (const char* text : {"level\n0,5\n1,5\n", "sep=;\n0,5\n1,5\n", "\"0,5\"\n\"1,5\"\n"}) {
    EXPECT_EQ(table_of(text, 1), (Matrix{{0.5}, {1.5}})) << text;
  }
  EXPECT_EQ(table_of("0,5\n1\n", 1), (Matrix{{0.5}, {1.0}}));
  EXPECT_EQ(table_of("0,05\n1,5\n", 1), (Matrix{{0.05}, {1.5}}));
  EXPECT_EQ(table_of("step,level\n0,5\n1,5\n", 1), (Matrix{{0, 5}, {1, 5}}));
}

TEST(Csv, SeriesTakesColumnsByNameAndDropsAClock) {
  for (const char* text : {
           "flow,level\n-2,1.5\n1000,0.25\n",
           "Flow [L/s],Level (m)\n-2,1.5\n1000,0.25\n",
           "flow [l/s] level [m]\n-2 1.5\n1000 0.25\n",
           "flow,level\nl/s,[m]\n-2,1.5\n1000,0.25\n",
           "time,flow,level\n-,-,-\n0,-2,1.5\n0.5,1000,0.25\n",
           "Run 7,\n,\n1.5,-2\n0.25,1000\n",
           "flow level\n---- -----\n-2 1.5\n1000 0.25\n",
           "flow,level\n[-],[-]\n-2,1.5\n1000,0.25\n",
           "# flow,level\n-2,1.5\n1000,0.25\n",
           "flow,time,other,level\n-2,0,9,1.5\n1000,0.5,9,0.25\n",
           "Time;flow;level\n0;-2;1,5\n0,5;1000;0,25\n",
           "time [ms],flow,level\n0,-2,1.5\n500,1000,0.25\n",
           "time (min),flow,level\n0,-2,1.5\n0.008333,1000,0.25\n",
           "step,flow,status,level\n1,-2,on,1.5\n,,,\n2,1000,off,0.25\n",
           "Set points of level and flow\n1.5,-2\n0.25,1000\n",
           "# as agreed, for now\n1.5,-2\n0.25,1000\n",
           ",0,1\n0,1.5,-2.0\n1,0.25,1000.0\n",
       }) {
    EXPECT_EQ(series_of(text), clean_values()) << text;
  }
}

TEST(Csv, NamesMatchInAnyCaseAndHoweverTheyAreTyped) {
  const auto swaps = [](const std::string& header, std::vector<std::string> names) {
    EXPECT_EQ(series_of(header + "\n-2,1.5\n1000,0.25\n", {2, std::move(names)}), clean_values());
  };
  swaps("ŠIRINA,VIŠINA", {"višina", "širina"});
  swaps("s\u030Cirina,Ho\u0308he", {"Höhe", "širina"});
  swaps("STRASSE,H\xD6HE", {"Höhe", "Straße"});
  swaps("ТОК,\u00B5", {"\u03BC", "ток"});
  swaps("reference.width,reference.height", {"height", "width"});
  swaps("V [m3],v [m/s]", {"v", "V"});
  swaps("x₁,x1", {"x1", "x₁"});
  swaps("T(2),T(1)", {"T(1)", "T(2)"});
  swaps("'+x,Flow Rate", {"flow_rate", "+x"});
}

TEST(Csv, AHeaderMustNameTheSignals) {
  EXPECT_TRUE(series_refused("flow_ref,level_ref\n2,1\n",
                             "line 1 has the columns 'flow_ref', 'level_ref', but the signals are "
                             "'level', 'flow'"));
  for (const std::string header :
       {"a,b", "flow,height", "level,level", "# a,b", "flow", "flow;level",
        "# first flow, then level", "Title\n\nb,a\nl/s,m"}) {
    EXPECT_TRUE(series_refused(header + "\n2,1\n", "but the signals are 'level', 'flow'"))
        << header;
  }
  EXPECT_TRUE(
      series_refused("t,flow\n0,1\n0.5,1\n", "signals are 'T', 'flow'", {2, {"T", "flow"}}));
  // Windows-1250, which Latin-1 cannot tell.
  EXPECT_TRUE(series_refused("\x9Airina\n1\n", "save the file as UTF-8", {1, {"širina"}}));
  EXPECT_EQ(series_of("reference\n0\n0.5\n", level_alone()), (Matrix{{0}, {0.5}}));
  EXPECT_TRUE(fails_with([] { io::read_csv("flow,level\n1,2\n", level_and_flow(), "max", {}); },
                         "but the signals are 'level', 'flow'"));
}

TEST(Csv, SignalsWithoutNamesTakeColumnsInOrder) {
  for (const std::string header : {"a,b", "y0,y1", "y1_ref,y2_ref"}) {
    EXPECT_EQ(series_of(header + "\n1.5,-2\n0.25,1000\n", unnamed_pair()), clean_values());
  }
  EXPECT_EQ(series_of("r\n0\n0.5\n1\n", {1, {"y1"}, {}, true}), (Matrix{{0}, {0.5}, {1}}));
  EXPECT_EQ(series_of("Time (s),a,b\n0,1.5,-2\n0.5,0.25,1000\n", unnamed_pair()), clean_values());
  for (const std::string header : {"y2_ref,y1_ref", "a,y1"}) {
    EXPECT_TRUE(series_refused(header + "\n2,1\n", "signals are 'y1', 'y2'", unnamed_pair()));
  }
  for (const char* text :
       {"time,a\n0,1\n7,3\n", "Zeit,a\n0,1\n0.5,3\n", "Zeit,a\n0,1\n5,3\n10,3\n"}) {
    EXPECT_TRUE(series_refused(text, "a signal lacks its column", unnamed_pair())) << text;
  }
}

TEST(Csv, AUnitMustBeTheSignals) {
  for (const char* header :
       {"level [mm],flow", "level (mm),flow", "level,flow\nmm,l/s", "level,flow\n[mm]",
        "level,flow\n# mm,l/s", "[mm],[l/s]\nlevel,flow"}) {
    EXPECT_TRUE(series_refused(std::string(header) + "\n1,2\n",
                               "column 1 is in 'mm', but 'level' is in 'm'"));
  }
  EXPECT_TRUE(series_refused("P [MW]\n1\n", "is in 'MW'", {1, {"P"}, {"mW"}}));
  EXPECT_TRUE(series_refused("h [mm]\n1\n", "is in 'mm'", {1, {"h [m]"}}));
  EXPECT_TRUE(fails_with(
      [] { io::read_csv("level [mm],flow\n1,2\n", level_and_flow(), "max", {}); }, "is in 'mm'"));
}

TEST(Csv, RowsMustBeOneSampleApart) {
  EXPECT_TRUE(series_refused("time,level,flow\n0,1,2\n5,3,4\n",
                             "line 3, column 1: the time is 5, but must be 0.5"));
  EXPECT_TRUE(series_refused("time [min],level,flow\n0,1,2\n0.5,3,4\n", "must be 0.00833333"));
  EXPECT_TRUE(series_refused("time,level,flow\nmin,m,l/s\n0,1,2\n0.5,3,4\n", "must be 0.00833333"));
  EXPECT_TRUE(series_refused("time [a],level,flow\n0,1,2\n0.5,3,4\n", "has times in 'a'"));
  EXPECT_TRUE(series_refused("Zeit,level,flow\n0,1,2\n5,3,4\n", "column 1, 'Zeit', is neither"));
  EXPECT_TRUE(series_refused("Stunden,level,flow\n0,1,2\n0.5,3,4\n", "'Stunden', is neither"));
  EXPECT_TRUE(series_refused("t/min,level,flow\n0,1,2\n0.5,3,4\n", "'t/min', is neither"));
  EXPECT_TRUE(
      series_refused(",Zeit,level,flow\n0,0,1,2\n1,5,3,4\n2,10,3,4\n", "'Zeit', is neither"));
  EXPECT_TRUE(series_refused("Zeit,level\n0,1\n0.5,3\n", "has the columns 'Zeit', 'level'"));
  EXPECT_TRUE(series_refused("0,1,2\n0.5,3,4\n", "head it step or time"));
  EXPECT_TRUE(series_refused("1\n2\n", "has 1 column, but must have 2"));
}

TEST(Csv, NoRowMovesUpAndNoCellSlides) {
  for (const char* text : {"1\n\n3\n", "level\n\n3\n", "1\r\n\"\"\r\n3\r\n"}) {
    EXPECT_TRUE(series_refused(text, "line 2 is empty", level_alone())) << text;
  }
  EXPECT_TRUE(series_refused("\n2\n3\n", "line 1 is empty", level_alone()));
  for (const char* text : {"a,b\n-,-\n1,2\n", "a,b\nn.a.,n.a.\n1,2\n", "# note\n--,--\n1,2\n"}) {
    EXPECT_TRUE(series_refused(text, "line 2: '", unnamed_pair())) << text;
  }
  EXPECT_TRUE(series_refused("1,2\n,\n3,4\n", "line 2 is empty"));
  EXPECT_TRUE(series_refused("time,level,flow\n0,1,\n0.5,3,\n", "line 2, column 3: the cell is"));
  EXPECT_TRUE(series_refused("time,level,flow\n0,1,5,2\n", "line 2 has 4 cells, but line 1 has 3"));
  for (const char* text :
       {"level\r\r\n1\r\r\n3\r\r\n", "# note\n\n1\n3\n\n\n", "level\n[m]\n1\n3"}) {
    EXPECT_EQ(series_of(text, level_alone()), (Matrix{{1}, {3}})) << text;
  }
}

TEST(Csv, AnyTextGivesATableOrAnError) {
  constexpr std::string_view letters = "0011.,,;\t \"\n\n\r#-ea[)\xFF";
  std::mt19937 random(1);
  int tables = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text(random() % 14, ' ');
    for (char& c : text) c = letters[random() % letters.size()];
    try {
      ASSERT_FALSE(
          series_of(text, trial % 2 == 0 ? io::Columns{1, {"a"}} : unnamed_pair()).empty());
      ++tables;
    } catch (const Error& error) {
      ASSERT_EQ(std::string_view(error.what()).find('\n'), std::string_view::npos) << text;
    }
  }
  EXPECT_GT(tables, 100);
}

TEST_F(ControllerFiles, ATraceIsAReference) {
  folder.write("Größen.csv",
               "format,step,time,y.height,y.width,reference.height,reference.width,status,bound\n"
               "1,0,0,8,9,1,2,solved,NaN\n1,1,0.1,8,9,3,4,fallback,Inf\n");
  const std::string text = pair +
                           "outputs = { names = ['width', 'height'], units = ['m', 'm'] }\n"
                           "[simulation]\nsteps = 2\nreference = 'Größen.csv'";
  EXPECT_EQ(read(text).scenario.reference, (Matrix{{2, 1}, {4, 3}}));
  folder.write("Größen.csv", "width,height [mm]\n1,2\n");
  EXPECT_TRUE(refuses(text, "Größen.csv: column 2 is in 'mm', but 'height' is in 'm'"));
}

TEST_F(ControllerFiles, TextThatCannotBeDecodedSaysHowToSaveIt) {
  using namespace std::string_view_literals;
  for (const std::string_view bytes : {"\xFF\xFE\x31\0\n\0"sv, "PK\x03\x04\x14\0"sv}) {
    folder.write("r.csv", bytes);
    EXPECT_TRUE(refuses(cart + "[simulation]\nsteps = 1\nreference = 'r.csv'", "as CSV UTF-8"));
  }
  EXPECT_TRUE(refuses(cart + "outputs.names = ['H\xF6he']\n", "save it as UTF-8"));
}

TEST(Text, ConvertsEachWidth) {
  EXPECT_EQ(io::code_points("aö€𝄞\xE9"), U"aö€𝄞\uFFFD");
  EXPECT_EQ(io::to_utf8(U"aö€𝄞"), "aö€𝄞");
  EXPECT_EQ(io::decode_text("H\xF6he"), "Höhe");
  EXPECT_EQ(io::decode_text("\uFEFFHöhe"), "Höhe");
}

TEST(Text, MessagesShowLettersButNoControls) {
  EXPECT_EQ(io::printable("š\x1B[2J\u009B\u200E\n"), "š?[2J???");
  EXPECT_EQ(io::printable("äöü", 2), "äö...");
}

}  // namespace
}  // namespace dfgm::testing
