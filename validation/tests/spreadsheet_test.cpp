#include "validation/readers/spreadsheet.hpp"

#include <gmock/gmock.h>

#include "sim/units/error.hpp"

namespace hopcast {
namespace {

/// Each row below the header "a,b,c", as its line and its fields.
std::vector<std::string> rows_of_csv(const std::string& text) {
  std::vector<std::string> rows;
  for (const Spreadsheet::Row& row : Spreadsheet::read("a,b,c\n" + text, "a").value_or(Spreadsheet{}).rows) {
    std::string& shown = rows.emplace_back(std::to_string(row.line));
    std::ranges::for_each(row.fields, [&shown](const std::string& field) { shown += "|" + field; });
  }
  return rows;
}

TEST(Spreadsheet, QuotesHoldSeparatorsQuotesAndLineEnds) {
  EXPECT_THAT(rows_of_csv("\"1,5\", \"say \"\"x\"\"\" ,\"\"\r\n\"two\nlines\",,\n\n7,8,"),
              testing::ElementsAre("2|1,5|say \"x\"|", "3|two\nlines||", "6|7|8|"));
}

TEST(Spreadsheet, AQuoteThatEndsNoFieldIsPartOfIt) {
  EXPECT_THAT(rows_of_csv("5\" disk,\"a \"b\" c\",x\r1,2,3"),
              testing::ElementsAre("2|5\" disk|a \"b\" c|x", "2|1|2|3"));
}

TEST(Spreadsheet, AnOpenQuoteIsRefusedWithItsLine) {
  EXPECT_THAT([] { rows_of_csv("1,2,3\n4,\"5,6\n7,8,9\n"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("line 3: a quote is never closed")));
}

}  // namespace
}  // namespace hopcast
