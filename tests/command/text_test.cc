#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>
#include <map>
#include <string>

extern "C" {
#include "lib/text/csv.h"
#include "lib/text/escape.h"
#include "lib/text/json.h"
#include "lib/text/table.h"
#include "lib/text/units.h"
#include "lib/text/utf8.h"
}

namespace {

using std::string;

template <typename Append, typename Value>
string Appended(Append append, Value value) {
  hcen_buffer buffer = {};
  append(&buffer, value);
  string text = hcen_buffer_text(&buffer);
  hcen_buffer_free(&buffer);
  return text;
}

string Escaped(const string &text) {
  return Appended(hcen_append_escaped, text.c_str());
}
string Cell(const string &text) {
  return Appended(hcen_append_csv_cell, text.c_str());
}

string Finished(hcen_json *json) {
  string text = hcen_buffer_text(&json->text);
  EXPECT_TRUE(hcen_json_finish(json));
  return text;
}

string JsonString(const string &text) {
  hcen_json json = {};
  hcen_json_string(&json, nullptr, text.c_str());
  return Finished(&json);
}

string Printed(hcen_table *table) {
  char *bytes = nullptr;
  size_t length = 0;
  FILE *file = open_memstream(&bytes, &length);
  EXPECT_TRUE(hcen_table_finish(table, file));
  fclose(file);
  string text(bytes, length);
  free(bytes);
  return text;
}

TEST(Escape, LeavesOrdinaryNamesAlone) {
  for (const char *name :
       {"Data.Map.Bin", "main.\\.\\", "\\x -> x", "Größe 木 😀"}) {
    EXPECT_EQ(Escaped(name), name);
  }
}

TEST(Escape, ShowsControlsAndInvalidBytes) {
  EXPECT_EQ(Escaped("\033[31m\n\x7f"), "\\x1b[31m\\x0a\\x7f");
  EXPECT_EQ(Escaped("Gr\xf6\xdf"), "Gr\\xf6\\xdf");
  EXPECT_EQ(Escaped("\xc2\x9b"), "\\xc2\\x9b");  // A one-character CSI.
  EXPECT_EQ(Escaped("\xc0\xaf"), "\\xc0\\xaf");  // Overlong.
  EXPECT_EQ(Escaped("\xed\xa0\x80"), "\\xed\\xa0\\x80");  // A surrogate.
  EXPECT_EQ(Escaped("\xe6\x9c"), "\\xe6\\x9c");           // Cut short.
  EXPECT_EQ(Escaped(string{'\xe2', '\x80', '\xae'}),
            "\\xe2\\x80\\xae");  // Right to left.
}

// Every string of up to five bytes that could imitate an escape.
TEST(Escape, KeepsDifferentNamesDifferentInEveryFormat) {
  const string alphabet = "\\xe95c\xe9'=";
  std::vector<string> names = {""};
  for (size_t i = 0; names[i].size() < 5; i++) {
    for (char byte : alphabet) names.push_back(names[i] + byte);
  }
  for (auto show : {Escaped, Cell, JsonString}) {
    std::map<string, string> origins;
    for (const string &name : names) {
      auto [place, is_new] = origins.emplace(show(name), name);
      ASSERT_TRUE(is_new) << name << " looks like " << place->second;
    }
  }
}

TEST(Width, CountsCellsNotBytes) {
  EXPECT_EQ(hcen_display_width("Größe"), 5U);
  EXPECT_EQ(hcen_display_width("木a"), 3U);
  EXPECT_EQ(hcen_display_width("e\xcc\x81"), 1U);
  EXPECT_EQ(hcen_bytes_in_width("木木", 3), 3U);
}

TEST(Csv, QuotesOnlyWhatNeedsIt) {
  EXPECT_EQ(Cell("Main.go"), "Main.go");
  EXPECT_EQ(Cell("(,)"), "\"(,)\"");
  EXPECT_EQ(Cell("say \"hi\""), "\"say \"\"hi\"\"\"");
}

TEST(Csv, DisarmsFormulas) {
  for (string formula : {"=1+1", "+1", "-1", "@SUM(A1)", "  =1"})
    EXPECT_EQ(Cell(formula), "'" + formula);
  EXPECT_EQ(Cell("\t=1"), "\\x09=1");
  EXPECT_EQ(Cell("a;=1"), "\"a;=1\"");
}

TEST(Json, NestsValuesWithCommas) {
  hcen_json json = {};
  hcen_json_begin_object(&json, nullptr);
  hcen_json_begin_array(&json, "a");
  hcen_json_uint(&json, nullptr, UINT64_MAX);
  hcen_json_change(&json, nullptr, UINT64_MAX, 0);
  hcen_json_double(&json, nullptr, NAN);
  hcen_json_string(&json, nullptr, nullptr);
  hcen_json_end_array(&json);
  hcen_json_bool(&json, "b", true);
  hcen_json_end_object(&json);
  EXPECT_EQ(
      Finished(&json),
      R"({"a":[18446744073709551615,-18446744073709551615,null,null],"b":true})");
}

TEST(Json, EscapesStrings) {
  EXPECT_EQ(JsonString("\"\\\n\xff木<"), R"("\"\\\u000a\\xff木<")");
  hcen_json json = {};
  json.in_script = true;
  hcen_json_string(&json, nullptr, "</script>");
  EXPECT_EQ(Finished(&json), R"("\u003c/script\u003e")");
}

TEST(Units, ShowThreeDigits) {
  EXPECT_STREQ(hcen_format_bytes(1023).text, "1023 B");
  EXPECT_STREQ(hcen_format_bytes(1536).text, "1.50 KiB");
  EXPECT_STREQ(hcen_format_bytes(10239).text, "10.0 KiB");
  EXPECT_STREQ(hcen_format_bytes(UINT64_MAX).text, "16.0 EiB");
  EXPECT_STREQ(hcen_format_count(1234567).text, "1,234,567");
  EXPECT_STREQ(hcen_format_duration(30000000).text, "30.0 ms");
  EXPECT_STREQ(hcen_format_change(900, 100, "bytes").text, "-800 B");
}

TEST(Units, NeverRoundASmallShareToNothing) {
  EXPECT_STREQ(hcen_format_share(1, 1000000).text, "<0.1%");
  EXPECT_STREQ(hcen_format_share(0, 0).text, "0.0%");
}

TEST(Units, WriteSecondsExactly) {
  EXPECT_EQ(Appended(hcen_append_seconds, 0), "0.0");
  EXPECT_EQ(Appended(hcen_append_seconds, 1500000000), "1.5");
  EXPECT_EQ(Appended(hcen_append_seconds, 2000000001), "2.000000001");
}

uint64_t Parsed(bool (*parse)(const char *, uint64_t *), const char *text) {
  uint64_t value = 0;
  EXPECT_TRUE(parse(text, &value)) << text;
  return value;
}

TEST(Units, ParseWhatPeopleType) {
  EXPECT_EQ(Parsed(hcen_parse_bytes, "1.5G"), 1610612736U);
  EXPECT_EQ(Parsed(hcen_parse_bytes, "64 mib"), 67108864U);
  EXPECT_EQ(Parsed(hcen_parse_bytes, "18446744073709551615"), UINT64_MAX);
  EXPECT_EQ(Parsed(hcen_parse_duration, "2.000000001"), 2000000001U);
  EXPECT_EQ(Parsed(hcen_parse_duration, ".3"), 300000000U);
  EXPECT_EQ(Parsed(hcen_parse_duration, "30ms"), 30000000U);
  EXPECT_EQ(Parsed(hcen_parse_percent, "0.5%"), 5000U);
}

TEST(Units, RefuseTheRest) {
  uint64_t value;
  for (const char *text : {"", ".", "-1", "1e3", "1,5", "K", "1X", "nan",
                           "18446744073709551616", "16777216T"}) {
    EXPECT_FALSE(hcen_parse_bytes(text, &value)) << text;
  }
  EXPECT_FALSE(hcen_parse_count("1.5", &value));
  EXPECT_FALSE(hcen_parse_percent("10", &value));
}

TEST(Table, AlignsByWidthAndDropsEmptyColumns) {
  hcen_table table = {};
  hcen_table_add_column(&table, "N", HCEN_RIGHT);
  hcen_table_add_column(&table, "NAME", HCEN_LEFT);
  hcen_table_add_column(&table, "UNUSED", HCEN_LEFT);
  hcen_table_add_column(&table, "AT", HCEN_LEFT);
  for (const char *cell :
       {"1", "木木木", "", "a", "200", "\n", "", "b", "3", "c", "", ""}) {
    hcen_table_add_cell(&table, HCEN_RED, cell);
  }
  EXPECT_EQ(Printed(&table),
            "  N  NAME    AT\n"
            "  1  木木木  a\n"
            "200  \\x0a    b\n"
            "  3  c\n");
}

}  // namespace
