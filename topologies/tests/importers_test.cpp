#include "topologies/importers/importers.hpp"

#include "sim/tests/support.hpp"
#include "topologies/analysis/analysis.hpp"
#include "topologies/importers/host_list.hpp"
#include "topologies/shapes/shapes.hpp"

namespace hopcast {
namespace {

std::string why_refused(const std::string& text) {
  return refusal([&] { make_listed_wiring(read_topology(text, "f")); });
}

/// Nodes, switches and cables.
std::array<std::size_t, 3> counts(const Inventory& inventory) {
  return {inventory.nodes.size(), inventory.switches.size(), inventory.cables.size()};
}

std::vector<std::string> rates(const Inventory& inventory) {
  std::vector<std::string> all;
  make_listed_wiring(inventory)->for_each_cable(
      [&](const Cable& cable) { all.push_back(cable.rate ? to_string(*cable.rate) : ""); });
  return all;
}

const std::string dump = R"(# Topology file
switchguid=0x1(1)
Switch	8 "S-1"		# "MF0;left:MQM8700/U1" enhanced port 0 lid 1 lmc 0
[1]	"H-a"[1](a) 		# "n10 mlx5_0" lid 3 4xEDR
[2]	"H-b"[1](b) 		# "n9 mlx5_1" lid 4 2xHDR
[3]	"S-2"[3]		# "MF0;right:MQM8700/U1" lid 2 4xHDR
[4]	"S-2"[4]		# "MF0;right:MQM8700/U1" lid 2 4xHDR
[8]	"H-g"[1](f) 		# "Mellanox Technologies Aggregation Node" lid 9 4xHDR

Switch	8 "S-2"		# "MF0;right:MQM8700/U1" enhanced port 0 lid 2 lmc 0
[1]	"H-c"[2](c) 		# "n9 mlx5_0" lid 5 4xQDR
[3]	"S-1"[3]		# "MF0;left:MQM8700/U1" lid 1 4xHDR
[4]	"S-1"[4]		# "MF0;left:MQM8700/U1" lid 1 4xHDR

Ca	1 "H-a"		# "n10 mlx5_0"
[1](a) 	"S-1"[1]		# lid 3 lmc 0 "MF0;left:MQM8700/U1" lid 1 4xEDR
Ca	1 "H-b"		# "n9 mlx5_1"
[1](b) 	"S-1"[2]		# lid 4 lmc 0 "MF0;left:MQM8700/U1" lid 1 2xHDR
Ca	2 "H-c"		# "n9 mlx5_0"
[2](c) 	"S-2"[1]		# lid 5 lmc 0 "MF0;right:MQM8700/U1" lid 2 4xQDR
)";

TEST(Ibnetdiscover, GroupsAdaptersIntoHostsAndCountsEachCableOnce) {
  const Inventory inventory = read_topology(dump, "f");
  EXPECT_THAT(inventory.nodes, ElementsAre("n9", "n10"));
  EXPECT_THAT(inventory.switches, ElementsAre("left", "right"));
  EXPECT_EQ(inventory.aggregation_nodes.size(), 1);
  EXPECT_THAT(rates(inventory), ElementsAre("32Gb/s", "100Gb/s", "100Gb/s", "200Gb/s", "200Gb/s"));
}

TEST(Ibnetdiscover, ReadsTheOneLineForm) {
  const Inventory inventory = read_topology(
      "CA 3 1 0xa 4x EDR - SW 1 10 0x1 ( 'n1 HCA-1' - 'top' )\r\n"
      "SW 1 10 0x1 4x EDR - CA 3 1 0xa ( 'top' - 'n1 HCA-1' )\r\n"
      "SW 1 11 0x1 1x SDR - CA 4 1 0xb ( 'top' - 'n2 HCA-1' )\r\n"
      "SW 1 12 0x1 4x ???      'top'\r\n",
      "f");
  EXPECT_THAT(rates(inventory), ElementsAre("100Gb/s", "2Gb/s"));
}

TEST(Ibnetdiscover, AMalformedDumpIsRefusedWithItsLine) {
  const auto with = [](const std::string& old, const std::string& replacement) {
    return why_refused(std::string(dump).replace(dump.find(old), old.size(), replacement));
  };
  EXPECT_THAT(with("4xEDR", "4xZDR"), HasSubstr("f: line 4: \"4xZDR\""));
  EXPECT_THAT(with("[2]\t", "[x]\t"), HasSubstr("line 5: the port"));
  EXPECT_THAT(with("[2]\t", "[9]\t"), HasSubstr("line 5: port 9 is past"));
  EXPECT_THAT(with("\"S-2\"[3]", "S-2[3]"), HasSubstr("line 6: expected the peer's id"));
  EXPECT_THAT(with("\"S-1\"[3]", "\"S-1\"[5]"),
              HasSubstr("line 12: port 3 of \"S-2\" has another cable on line 6"));
  EXPECT_THAT(with("\nCa", "\nwhat\nCa"), HasSubstr("line 15: \"what\""));
  EXPECT_THAT(why_refused(dump.substr(0, dump.find("Ca\t2"))), HasSubstr("line 11: \"H-c\" has no record"));
}

TEST(HostList, ExpandsAsSlurmDoes) {
  EXPECT_THAT(expand_host_list("a[08-10,7],b, r[1-2]n[0-1]x"),
              ElementsAre("a08", "a09", "a10", "a7", "b", "r1n0x", "r1n1x", "r2n0x", "r2n1x"));
  for (const char* bad :
       {"a[1", "a]", "a[3-1]", "a[]", "a[x]", " ", "a[0-9999999999]", "a[0-9999][0-9999]"}) {
    EXPECT_THAT(refusal([&] { expand_host_list(bad); }), HasSubstr("the host list"));
  }
}

TEST(Slurm, ReadsFilesAsPeopleTypeThem) {
  const Inventory inventory = read_topology(
      "# a title\r\nswitchname=top Switches = s[0-1] LinkSpeed=9\r\n\r\n"
      "SwitchName=s0\tNODES=\"n[1-3]\" # why\r\nSwitchName=s1 \\\r\n Nodes=n4,n3",
      "f");
  EXPECT_THAT(counts(inventory), ElementsAre(4, 3, 5 + 2));
  EXPECT_THAT(inventory.notes, ElementsAre(HasSubstr("LinkSpeed")));
}

TEST(Slurm, AMalformedFileIsRefusedWithItsLine) {
  const std::string first = "SwitchName=a Nodes=n[1-2]\n";
  EXPECT_THAT(why_refused(first + "SwitchName=b Switches=a,c"),
              HasSubstr("line 2: the switch \"c\" has no line"));
  EXPECT_THAT(why_refused(first + "SwitchName=b Nodes=n[3"), HasSubstr("line 2: the host list"));
  EXPECT_THAT(why_refused(first + "SwitchName=b Node=n3"), HasSubstr("line 2: expected"));
  EXPECT_THAT(why_refused(first + first), HasSubstr("line 2: the switch \"a\" has a line"));
  EXPECT_THAT(why_refused("BlockName=a Nodes=n1"), HasSubstr("line 1: this is the block plugin"));
}

TEST(Dot, TakesTheEndsOfAGraphForHosts) {
  const Inventory inventory = read_topology(
      "// a title\ngraph { {a b} -- s; c -- t; s -- t [Bandwidth=\"10 GB/s\", cables=2, weight=3] }", "f");
  EXPECT_THAT(inventory.nodes, ElementsAre("a", "b", "c"));
  EXPECT_THAT(rates(inventory), ElementsAre("", "", "", "80Gb/s", "80Gb/s"));
  EXPECT_THAT(inventory.notes, ElementsAre(HasSubstr("one neighbour"), HasSubstr("weight")));
  EXPECT_THAT(counts(read_topology("digraph { a -> s -> a; b -> s }", "f")), ElementsAre(2, 1, 2));
}

TEST(Dot, ReadsBackADrawingOfTwoRails) {
  const Inventory inventory = read_dot(draw(Fabric(make_fat_tree({.radix = 4}, 8), 2), {}));
  EXPECT_THAT(counts(inventory), ElementsAre(8, 2 * 6, 2 * 16));
  EXPECT_EQ(inventory.usual_adapters(), 2);
}

TEST(Dot, NamesStayText) {
  const Inventory odd{{"a\" -- \"x", "b\\"}, {"s]\n}"}, {{0, 0, true}, {1, 0, true}}};
  EXPECT_THAT(counts(read_dot(draw(Fabric(make_listed_wiring(odd), 1), {}))), ElementsAre(2, 1, 2));
}

TEST(Dot, AMalformedGraphIsRefused) {
  EXPECT_THAT(why_refused("graph {\na -- s\nb -- [\n}"), HasSubstr("line 3"));
  EXPECT_THAT(why_refused("graph { a -- s } graph { }"), HasSubstr("more than one"));
  EXPECT_THAT(why_refused("graph {\na -> s }"), HasSubstr("line 2"));
  EXPECT_THAT(why_refused("graph { a -- s [rate=100]; b -- s }"),
              HasSubstr("from \"a\" to \"s\": line 1: \"100\" has no unit"));
  EXPECT_THAT(why_refused("graph { a -- s; b -- s; s [down=true] }"), HasSubstr("only edges have it"));
  EXPECT_THAT(why_refused("graph { a -- s; b -- s; c }"), HasSubstr("\"c\" has no cable"));
  EXPECT_THAT(why_refused("graph { a -- b -- c -- a }"), HasSubstr("type=host"));
}

TEST(SharedTopologies, HaveTheCountsOfTheirSources) {
  if (!std::filesystem::exists(shared_path("formats"))) {
    GTEST_SKIP();
  }
  const auto of = [](const std::string& name) {
    return counts(read_topology_file(shared_path("formats/" + name)));
  };
  // Half the port lines, less the aggregation nodes, whose links are inside the switches.
  EXPECT_THAT(of("ibnetdiscover/sx6036-2014.topo"), ElementsAre(144, 8, 384 / 2));
  EXPECT_THAT(of("ibnetdiscover/dgx-ndr-2025.out"), ElementsAre(testing::Lt(582 - 40), 40, 2228 / 2 - 40));
  EXPECT_THAT(of("ibnetdiscover/faked-hdr-extra-fields.txt"), ElementsAre(10, 8, (35 - 1) / 2));
  EXPECT_THAT(of("ibnetdiscover/ibsim-2sw-dual-port.net"), ElementsAre(2, 2, 12 / 2));
  EXPECT_THAT(of("ibnetdiscover/ports-form.out"), ElementsAre(3, 3, 4));
  EXPECT_THAT(of("slurm-topology/abacus.conf"), ElementsAre(13, 5, 13 + 4));
  EXPECT_THAT(of("slurm-topology/dotted-names.conf"), ElementsAre(96, 19, 96 + 18));
  EXPECT_THAT(of("slurm-topology/three-level-forward-refs.conf"), ElementsAre(8, 7, 8 + 6));
  EXPECT_EQ(of("slurm-topology/sharp-cmd-guids.conf")[1], 113U);
  EXPECT_EQ(of("slurm-topology/circe-no-root.conf")[1], 5U);
}

}  // namespace
}  // namespace hopcast
