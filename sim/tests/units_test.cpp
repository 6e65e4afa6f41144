#include "sim/units/units.hpp"

#include "sim/tests/property.hpp"
#include "sim/tests/support.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

TEST(Units, TimesAsPeopleTypeThem) {
  for (const char* text : {"1.5us", "1.5 µs", "1.5μs", " 1500 ns ", "1,5us", "1.5e-6s", "+1.5US", "1_500ns",
                           "0.0015ms", "1.5\u00a0usec", "1,500,000ps"}) {
    EXPECT_EQ(parse_time(text), nanoseconds(1500)) << text;
  }
  EXPECT_EQ(parse_time("0"), Time());
  EXPECT_EQ(parse_time("1h"), seconds(3600));
  EXPECT_EQ(parse_time("86400.000000000001s"), seconds(86400) + picoseconds(1));
}

TEST(Units, BadTimesSayWhy) {
  const auto why = [](const char* text) { return refusal([&] { parse_time(text); }); };
  EXPECT_THAT(why("1500"), HasSubstr("no unit"));
  EXPECT_THAT(why("-1us"), HasSubstr("negative"));
  EXPECT_THAT(why("1e7s"), HasSubstr("106 days"));
  EXPECT_THAT(why("1e99999s"), HasSubstr("out of range"));
  EXPECT_THAT(why("1,500us"), HasSubstr("ambiguous"));
  EXPECT_THAT(why("1.500,25us"), HasSubstr("ambiguous"));
  EXPECT_THAT(why("4KiB"), HasSubstr("not a time"));
  EXPECT_THAT(why("0.1ps"), HasSubstr("1ps"));
  EXPECT_THAT(why("nan"), HasSubstr("number"));
  EXPECT_THAT(why(""), HasSubstr("number"));
}

TEST(Units, SizesKeepDecimalAndBinaryApart) {
  for (const char* text :
       {"4096", "4K", "4k", "4KiB", "4 kib", "4Ki", "4096B", "4096 bytes", "4.096KB", "4.096e3"}) {
    EXPECT_EQ(parse_size(text), Bytes(4096)) << text;
  }
  EXPECT_EQ(parse_size("1MB"), Bytes(1'000'000));
  EXPECT_EQ(parse_size("16GiB"), Bytes(17'179'869'184));
  EXPECT_THAT(refusal([] { parse_size("1.5"); }), HasSubstr("whole"));
  EXPECT_THAT(refusal([] { parse_size("9000PiB"); }), HasSubstr("too large"));
  EXPECT_THAT(refusal([] { parse_size("4us"); }), HasSubstr("not a size"));
  EXPECT_THAT(refusal([] { parse_size("4 096"); }), HasSubstr("not a size"));
}

TEST(Units, RatesKeepBitsAndBytesApart) {
  for (const char* text :
       {"100Gb/s", "100 Gbps", "100gbps", "100Gbit/s", "12.5GB/s", "12500MBps", "0.08ns/B", "80 ps/byte"}) {
    EXPECT_EQ(parse_rate(text).picoseconds_per_byte(), 80) << text;
  }
  EXPECT_TRUE(parse_rate("0").unlimited());
  EXPECT_THAT(refusal([] { parse_rate("100gb/s"); }), HasSubstr("bits or bytes"));
  EXPECT_THAT(refusal([] { parse_rate("100GB/S"); }), HasSubstr("bits or bytes"));
  EXPECT_THAT(refusal([] { parse_rate("0Gb/s"); }), HasSubstr("above zero"));
  EXPECT_THAT(refusal([] { parse_rate("6"); }), HasSubstr("no unit"));
  EXPECT_THAT(refusal([] { parse_rate("6ns"); }), HasSubstr("not a rate"));
  EXPECT_THAT(refusal([] { parse_rate("6ps"); }), HasSubstr("not a rate"));
}

TEST(Units, CostPerByteIsRoundedOnce) {
  // 3 TB/s is a third of a picosecond a byte, which would round to nothing.
  EXPECT_EQ(parse_rate("3TB/s").time_for(Bytes(3'000'000)), microseconds(1));
  EXPECT_EQ(parse_rate("800Gb/s").time_for(gibibytes(16)), picoseconds(171'798'691'840));
}

TEST(Units, OverflowIsAnError) {
  EXPECT_THAT(refusal([] { return Time::max() + picoseconds(1); }), HasSubstr("106 days"));
  EXPECT_THAT(refusal([] { return parse_rate("1s/B").time_for(gibibytes(1)); }), HasSubstr("106 days"));
  EXPECT_THAT(refusal([] { return Bytes::max() * 2; }), HasSubstr("8 EiB"));
}

TEST(Units, ExactFormsReadBack) {
  EXPECT_EQ(to_string(nanoseconds(1050)), "1.05us");
  EXPECT_EQ(to_string(kibibytes(64)), "64KiB");
  EXPECT_EQ(to_string(parse_rate("12.5GB/s")), "100Gb/s");
  check_property([] {
    const std::int64_t count = pick<std::int64_t>(0, 1LL << 62) >> pick(0, 62);
    RC_ASSERT(parse_time(to_string(Time(count))) == Time(count));
    RC_ASSERT(parse_size(to_string(Bytes(count))) == Bytes(count));
    const Rate rate = Rate::from_picoseconds_per_byte(pick(1, 1'000'000) / 7.0);
    RC_ASSERT(parse_rate(to_string(rate)) == rate);
  });
}

TEST(Units, ReadableForms) {
  EXPECT_EQ(readable_time(1.25), "1.250 us");
  EXPECT_EQ(readable_time(999.97), "1.000 ms");
  EXPECT_EQ(readable_time(3.6e9), "3600 s");
  EXPECT_EQ(readable_size(kibibytes(1536)), "1.5 MiB");
  EXPECT_EQ(readable_bandwidth(12.171e9), "12.17 GB/s");
}

TEST(Text, FindsTheNearestName) {
  const std::vector<std::string> names{"nodes", "rails", "ranks_per_node", "eager_limit"};
  EXPECT_EQ(nearest("ndoes", names), "nodes");
  EXPECT_EQ(nearest("rank_per_nodes", names), "ranks_per_node");
  EXPECT_EQ(nearest("eager", names), "eager_limit");
}

TEST(Text, FilesAreCheckedAsTheyAreRead) {
  const ScratchFolder folder;
  EXPECT_EQ(read_text_file(folder.write("marked", "\xEF\xBB\xBFtext"), Bytes(10)), "text");
  const auto why = [](const std::string& path) { return refusal([&] { read_text_file(path, Bytes(10)); }); };
  EXPECT_THAT(why(folder.write("long", "eleven long")), HasSubstr("limit of 10B"));
  EXPECT_THAT(why(folder.write("wide", std::string("a\0b\0", 4))), HasSubstr("UTF-16"));
  EXPECT_THAT(why(folder.path("absent")), HasSubstr("No such file"));
  EXPECT_THAT(why(folder.path("")), HasSubstr("directory"));
}

}  // namespace
}  // namespace hopcast
