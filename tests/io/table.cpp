#include "io/bytes/excerpt.hpp"
#include "io/generators.hpp"
#include "tests/io/samples.hpp"

namespace tilewave::test {
namespace {

using Complex = std::complex<double>;

const io::Dense<double> expected = from_rows({{4, 1.5, 0}, {-2, 3, 2000.25}});

void check_reads(const std::string& text, const std::string& left_out = "") {
  CAPTURE(text);
  CHECK(read_bytes(text) == expected);
  CHECK(notes_on(text) == (left_out.empty() ? "" : "read as 2 x 3, without " + left_out + "\n"));
}

TEST_CASE("a table reads the same with every separator") {
  for (const char* text :
       {"4,1.5,0\n-2,3,2000.25\n", "4, 1.5, 0\n-2, 3, 2000.25", "4\t1.5\t0\r\n-2\t3\t2000.25\r\n",
        "4 1.5 0\r-2 3 2000.25\r", "   4  1.5\t 0 \n  -2    3\t 2000.25 \n", "4;1.5;0\n-2;3;2000.25\n",
        "4;1,5;0\n-2;3;2000,25\n", "4\t1,5\t0\n-2\t3\t2000,25\n", "4 1,5 0\n-2 3 2000,25\n",
        "4,\"1,5\",0\n-2,3,\"2000,25\"\n", "\"4\",\"1.5\",\"0\"\n\"-2\",\"3\",\"2000.25\"\n",
        "sep=|\n4|1.5|0\n-2|3|2000.25\n", " 4.0e+00 1.5D0 0.\n\u22122 +3 2.00025E3\n"}) {
    check_reads(text);
  }
}

TEST_CASE("comments and a spreadsheet's empty margins are not data") {
  check_reads("# a,b,c\n% note\n4,1.5,0 # first\n-2,3,2000.25\n# end\n");
  check_reads("\xEF\xBB\xBF,,,,\n,4,1.5,0,\n,-2,3,2000.25\u00A0,\n,,,,\n\n", "2 rows of empty cells");
  check_reads("#a,b,c\n4,1.5,0\n-2,3,2000.25\n####\n", "2 comment lines");
  check_reads("4,1.5,0\n,,\n \n-2,3,2000.25\n", "2 empty or comment lines among the rows");
}

TEST_CASE("a title and a header are left out, and reported") {
  check_reads("a,b,c\n4,1.5,0\n-2,3,2000.25\n", "line 1, 'a,b,c'");
  check_reads("Run 7\n4 1.5 0\n-2 3 2000.25\n", "line 1, 'Run 7'");
  check_reads("Pipe 5\" wide; K, in N/m\n\n4,1.5,0\n-2,3,2000.25\n", "line 1, 'Pipe 5\" wide; K, in N/m'");
  check_reads(
      "Ma\xDF"
      "e;;\n;;\nx;y;z\n;m;kg\n4;1,5;0\n-2;3;2000,25\n",
      "lines 1 to 4, from 'Ma?e;;' to ';m;kg'; 1 row of empty cells");
  for (const std::string title :
       {"3x3 matrix", "2024 results,,", "##########,,", "#IMPORTANT!", "Filter,None", "V1,sweep"})
    check_reads(title + "\n4,1.5,0\n-2,3,2000.25\n", "line 1, '" + title + "'");
  CHECK(read_bytes(",v,v,v\n,min,mean,max\ng,,,\na,4,1.5,0\nb,-2,3,2000.25\n") == expected);
  CHECK(read_bytes("Matrix A\n4 1 0.5\n1 4 1\n2 1 4\n") == from_rows({{4, 1, 0.5}, {1, 4, 1}, {2, 1, 4}}));
  CHECK(read_bytes("\"a\",\"b\"\n\"1.50\",1\n\"2.50\",2\n") == from_rows({{1.5, 1}, {2.5, 2}}));
  check_reads("\"two\n1,2,3\nlines\",b,c\n4,1.5,0\n-2,3,2000.25\n", "line 1, '\"two?1,2,3?lines\",b,c'");
  check_reads("\"1\",\"2\",\"3\"\n4,1.5,0\n-2,3,2000.25\n", "line 1, '\"1\",\"2\",\"3\"'");
}

TEST_CASE("row names are left out as R and pandas write them, and reported") {
  const auto check_named = [](const std::string& header, const std::string& rows, const std::string& name) {
    check_reads(header + "\n" + rows,
                "line 1, " + io::excerpt(header) + "; the row names in column 1, from '" + name + "'");
  };
  check_named(R"("","V1","V2","V3")", "\"1\",4,1.5,0\n\"2\",-2,3,2000.25\n", "1");
  check_named(R"("";"V1";"V2";"V3")", "\"1\";4;1,5;0\n\"2\";-2;3;2000,25\n", "1");
  check_named(R"("V1" "V2" "V3")", "\"1\" 4 1.5 0\n\"2\" -2 3 2000.25\n", "1");
  check_named(R"("1" "2" "3")", "\"1\" 4 1.5 0\n\"2\" -2 3 2000.25\n", "1");
  check_named(R"("x y" "#z" "w;")", "\"a b\" 4 1.5 0\n\"c\\\"d\" -2 3 2000.25\n", "a b");
  check_named("V1 V2 V3", "1 4 1.5 0\n2 -2 3 2000.25\n", "1");
  check_named("V1\tV2\tV3", "7\t4\t1.5\t0\n2\t-2\t3\t2000.25\n", "7");
  check_named(R"("0.5" "1.5" "2.5")", "\"0.5\" 4 1.5 0\n\"1.5\" -2 3 2000.25\n", "0.5");
  check_named(",101,205,307", "101,4,1.5,0\n205,-2,3,2000.25\n", "101");
  check_named(",2019,2020,2021", "0,4,1.5,0\n1,-2,3,2000.25\n", "0");
  check_named("     [,1] [,2] [,3]", "[1,] 4 1.5 0\n[2,] -2 3 2000.25\n", "[1,]");
  check_named(",0,1,2", "0,4,1.5,0\n1,-2,3,2000.25\n", "0");
  check_named(",2020,2021,2022", "North,4,1.5,0\nSouth,-2,3,2000.25\n", "North");
  check_named("day,a,b,c", "2024-01-31,4,1.5,0\n\"x, \"\"y\"\"\",-2,3,2000.25\n", "2024-01-31");
  check_reads("Run 1\t4\t1.5\t0\nRun 2\t-2\t3\t2000.25\n", "the row names in column 1, from 'Run 1'");
  check_reads("20 \u00B0C,4,1.5,0\nhot,-2,3,2000.25\n", "the row names in column 1, from '20 \u00B0C'");
  check_reads("Run #1,4,1.5,0\n% up,1,2,3\nRun #2,-2,3,2000.25\n",
              "the row names in column 1, from 'Run #1'; 1 empty or comment line among the rows");
}

TEST_CASE("a column or a row alone is a matrix") {
  for (const char* text : {"1.5\n2\n", "x\n1.5\n2\n", "1.5,\n2,\n", "sep=;\n1,5\n2\n", "\"x\"\n\"1\" 1.5\n\"2\" 2\n"}) {
    CAPTURE(text);
    CHECK(read_bytes(text) == from_rows({{1.5}, {2.0}}));
  }
  CHECK(read_bytes("1.5,2") == from_rows({{1.5, 2}}));
  CHECK(read_bytes("7") == from_rows({{7.0}}));
}

TEST_CASE("complex numbers are read as NumPy, R and Octave write them") {
  for (const char* text : {" (1+0j)  (1.5e+00-2e-01j)\n (0+3j) (4+0j)\n", "1, (1.5+-0.2j)\n3j,4\n",
                           "1+0i;1,5-0,2i\n0+3i;4\n", " (1,0) (1.5,-0.2)\n (0,3) (4,0)\n"}) {
    CAPTURE(text);
    CHECK(read_bytes<Complex>(text) == from_rows<Complex>({{1, Complex(1.5, -0.2)}, {Complex(0, 3), 4}}));
  }
}

TEST_CASE("UTF-16 text reads as the same in UTF-8") {
  const auto encoded = [](const std::u16string& text, bool big_endian) {
    std::string bytes;
    for (const char16_t unit : text) bytes += bytes_of({unit}, big_endian);
    return bytes;
  };
  // Some of these pairs of surrogates straddle the pieces in which it is decoded.
  std::u16string text = u"\uFEFF# ";
  for (int k = 0; k < 20000; ++k) text += u"\U0001D400";
  text += u"\r\n4\t1.5\t0\r\n\u22122\t3\t2000.25\r\n";
  check_reads(encoded(text, false));
  check_reads(encoded(text, true));
  check_refused(encoded(u"\uFEFF1 2", false) + '3', "UTF-16 text is cut short");
}

TEST_CASE("a long table and a wide one keep every number in its place") {
  const ScratchFolder folder;
  for (const char* name : {"general:333x7", "general:1x60000"}) {
    const io::Dense<double> a = io::generate<double>(name);
    io::write_matrix(folder.path("a.csv"), a);
    CHECK(io::read_matrix<double>(folder.path("a.csv")) == a);
  }
}

TEST_CASE("a ragged table or a bad cell is refused with its line") {
  check_refused("1 2 3\n# note\n4 5\n", "line 3: it has 2 numbers, but line 1 has 3");
  check_refused("1,2,\n4,5,6\n", "line 2: it has 3 numbers, but line 1 has 2");
  check_refused("a,1\nb,2,3\nc,4,5\n", "line 2: it has 2 numbers, but line 1 has 1");
  check_refused("1,2,3\n4,,6\n", "line 2: column 2 is empty");
  check_refused("1\t\t3\n4\t\t6\n", "line 1: column 2 is empty");
  check_refused(",5,3\n4,5,6\n", "line 1: column 1 is empty, but line 2 has '4' there");
  check_refused("a,b,c\n1,2,\n3,4,\n", "line 2: column 3 is empty, but line 1 names it");
  check_refused("1,2\n3,4\nSource: me\n", "line 3: column 1 has 'Source: me', which is not a number");
  check_refused("\"open,2\n3,4\n", "line 1: a quote is not closed");
  check_refused("a,b\n", "it has no numbers up to line 1");
  check_refused("# a,b\n\n", "it has only comments and empty lines");
  check_refused("% note\n" + mtx("coordinate real general\n1 1 1\n1 1 5\n"), "line 2: Matrix Market's banner must be");
}

TEST_CASE("a first row gone wrong never passes for a header, a name or a comment") {
  for (const std::string cell : {"NA", "n/a", "#DIV/0!", "#N/A", "#VALEUR!", "#NOM?", "#ERROR!", "#N/D", "********",
                                 "1.5x", "$5", "(5)", "5-", "1e400", "12%", "1'234"}) {
    const std::string message = "line 1: column 1 has '" + cell + "', which is not a number";
    check_refused(cell + "\n2\n3\n", message);
    check_refused(cell + ",2\n" + cell + ",4\n", message);
    check_refused("1," + cell + "\n3,4\n", "line 1: column 2 has '" + cell + "'");
  }
  check_refused("a\tb\nabout 1\t2\n3\t4\n5\t6\n", "line 2 has the text 'about 1' there");
  check_refused("about 1 2\n3 4\n5 6\n", "line 1 has the text 'about' there");
  check_refused("1,2\n\u009B2J\x1b,4\n", "line 2: column 1 has '??2J?'");
  check_refused("1;2\n#\u00A1VALOR!;4\n", "line 2: column 1 has '#");
  check_refused("\"\",\"V1\",\"V2\"\n\"a\",NA,NA\n\"b\",1,5\n", "line 2: column 2 has 'NA'");
  check_refused("\"\",\"x\"\n\"a\",NA\n\"b\",1\n", "line 2: column 2 has 'NA'");
  check_refused("date,a,b\n2024-01-01,,\n2024-01-02,1,5\n", "line 2: column 2 is empty");
  check_refused("x,y\n,0\n1.5,5\n2.5,3\n", "line 2: column 1 is empty");
  check_refused("a,b,c\n,1,2\n1,5,3\n2,3,9\n", "line 2: column 1 is empty");
  check_refused("  4.000-1.000\n -1.000 4.000\n", "line 1: column 1 has '4.000-1.000'");
  check_refused("1,2\n####,4\n", "line 2: column 1 has '####'");
  check_refused("about 1,2\n3,4\n5,6\n", "line 2: column 1 has '3', but line 1 has the text 'about 1' there");
}

TEST_CASE("a table that can be read in two ways is refused with a remedy") {
  check_refused("1,234\t2\n3\t4,500\n", "line 1: the mark in '1,234' may part thousands or decimals");
  check_refused("1;2\n3.000;4\n", "line 2: the mark in '3.000' may part thousands or decimals");
  check_refused("1;2,5\n3.000;4\n", "line 2: '3.000' and line 1's '2,5' have different decimal marks");
  check_refused("5\t1 000\n6\t2 500,5\n", "'1 000', which is not a number");
  check_refused("1.234,5;2\n", "'1.234,5', which is not a number");
  check_refused("x\n7,5\n2,5\n", "line 2: '7,5' may be one number or two; make the first line 'sep=;'");
  check_refused("1,5\n2,05\n", "line 1: '1,5' may be one number or two");
  check_refused("1\n2,5\n3\n", "line 2: '2,5' may be one number or two");
  check_refused("1,5\n2,5\n3\n",
                "line 3: it has 1 number, but line 1 has 2; if this is one column with decimal commas");
  check_refused("Fit\n1,0.5\n2,0.7\n", "line 1: this may be a title, or a header");
  check_refused("x\ty\n3\t1\t5\n2\t2\t3\n", "line 1: this may be a title, or a header");
  check_refused("x,y\n0,1,5\n2,2,3\n", "line 1: this may be a title, or a header");
  check_refused("x y\n3 1.5 5\n2 2 3\n", "line 1: this may be a title, or a header");
  CHECK(read_bytes("My matrix\n3 1 5\n2 2 3\n") == from_rows({{3, 1, 5}, {2, 2, 3}}));
  for (const std::string years : {"2020,2021", "2010,2015", "2021,2020"})
    check_refused("Region," + years + "\nNorth,1,2\n", "line 1: this may be a header of years");
  check_refused("a,1,2\nb,3,4\nTotal,4,6\n", "line 3: 'Total' may be a row of totals");
  CHECK(read_bytes("1,2340\t2\n3\t4,500\n") == from_rows({{1.234, 2}, {3, 4.5}}));
  CHECK(read_bytes("sep=,\nx\n7,5\n2,05\n") == from_rows({{7, 5}, {2, 5}}));
}

TEST_CASE("what is usually meant is read, and the other meaning is mentioned") {
  CHECK(read_bytes("1,2\n3,4\n") == from_rows({{1, 2}, {3, 4}}));
  CHECK(notes_on("1,2\n3,4\n") == "read as 2 x 2; if its commas are decimal commas, make 'sep=;' its first line\n");
  CHECK(notes_on("1,2\n3,-4\n").empty());
  CHECK(read_bytes("0,1\n2.5,3\n") == from_rows({{0, 1}, {2.5, 3}}));
  CHECK(notes_on("0,1\n2.5,3\n") == "read as 2 x 2; if line 1 only numbers the columns, start it with #\n");
  CHECK(notes_on("0\n2.5\n") == "read as 2 x 1; if line 1 only numbers the columns, start it with #\n");
  CHECK(notes_on("0\n2\n").empty());
}

}  // namespace
}  // namespace tilewave::test
