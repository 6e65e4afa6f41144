#include "topologies/importers/importers.hpp"

#include <fmt/ranges.h>

#include "sim/tests/support.hpp"
#include "sim/units/text.hpp"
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
  EXPECT_THAT(with("\nCa", "\n> Ca"), HasSubstr("line 15: \">\" stands before a record"));
  EXPECT_THAT(why_refused(dump.substr(0, dump.find("Ca\t2"))), HasSubstr("line 11: \"H-c\" has no record"));
}

const std::string dump_with_router = R"(vendid=0x2c9
sysimgguid=0xa0
switchguid=0xa0(a0)
Switch	36 "S-00000000000000a0"		# "MF0;sw1:Q3400_RA/U1" enhanced port 0 lid 1 lmc 0
[1]	"H-00000000000000b1"[1](b1) 		# "alpha mlx5_0" lid 2 4xNDR
[2]	"H-00000000000000b2"[1](b2) 		# "beta mlx5_0" lid 3 4xNDR
[36]	"R-00000000000000a8"[1](a9) 		# "MF0;sw1:Q3400_RA/U1/RT" lid 4 4xNDR

caguid=0xb1
Ca	1 "H-00000000000000b1"		# "alpha mlx5_0"
[1](b1) 	"S-00000000000000a0"[1]		# lid 2 lmc 0 "MF0;sw1:Q3400_RA/U1" lid 1 4xNDR

caguid=0xb2
Ca	1 "H-00000000000000b2"		# "beta mlx5_0"
[1](b2) 	"S-00000000000000a0"[2]		# lid 3 lmc 0 "MF0;sw1:Q3400_RA/U1" lid 1 4xNDR

rtguid=0xa8
Rt	8 "R-00000000000000a8"		# "MF0;sw1:Q3400_RA/U1/RT"
[1](a9) 	"S-00000000000000a0"[36]		# lid 4 lmc 0 "MF0;sw1:Q3400_RA/U1" lid 1 4xNDR
)";

TEST(Ibnetdiscover, LeavesOutRoutersWithANote) {
  for (const std::string& text :
       {dump_with_router, dump_with_router.substr(0, dump_with_router.find("rtguid")),
        std::string("RT 4 1 0xa9 4x NDR - SW 1 36 0xa0 ( 'sw1/RT' - 'sw1' )\n"
                    "SW 1 1 0xa0 4x NDR - CA 2 1 0xb1 ( 'sw1' - 'alpha mlx5_0' )\n"
                    "SW 1 2 0xa0 4x NDR - CA 3 1 0xb2 ( 'sw1' - 'beta bob's card' )\n")}) {
    const Inventory inventory = read_topology(text, "f");
    EXPECT_THAT(inventory.nodes, ElementsAre("alpha", "beta"));
    EXPECT_THAT(counts(inventory), ElementsAre(2, 1, 2));
    EXPECT_THAT(inventory.notes, ElementsAre(HasSubstr("left out 1 router")));
  }
}

TEST(Ibnetdiscover, PortsWithOneNumberAndDescriptionAreInDifferentHosts) {
  const Inventory inventory = read_topology(
      R"(CA     2  1 0x00000000000000b0 4x QDR - SW     1  1 0x00000000000000a0 ( 'ubuntu mlx5_0' - 'sw1' )
SW     1  1 0x00000000000000a0 4x QDR - CA     2  1 0x00000000000000b0 ( 'sw1' - 'ubuntu mlx5_0' )
CA     3  1 0x00000000000000b1 4x QDR - SW     1  2 0x00000000000000a0 ( 'ubuntu mlx5_0' - 'sw1' )
SW     1  2 0x00000000000000a0 4x QDR - CA     3  1 0x00000000000000b1 ( 'sw1' - 'ubuntu mlx5_0' )
CA     4  1 0x00000000000000b2 4x QDR - SW     1  3 0x00000000000000a0 ( 'ubuntu mlx5_0' - 'sw1' )
SW     1  3 0x00000000000000a0 4x QDR - CA     4  1 0x00000000000000b2 ( 'sw1' - 'ubuntu mlx5_0' )
CA     5  1 0x00000000000000b3 4x QDR - SW     1  4 0x00000000000000a0 ( 'ubuntu mlx5_0' - 'sw1' )
SW     1  4 0x00000000000000a0 4x QDR - CA     5  1 0x00000000000000b3 ( 'sw1' - 'ubuntu mlx5_0' )
)",
      "f");
  EXPECT_THAT(counts(inventory), ElementsAre(4, 1, 4));
  EXPECT_EQ(inventory.usual_adapters(), 1);
  EXPECT_THAT(inventory.notes, testing::Contains(HasSubstr("share the name \"ubuntu\"")));
}

TEST(Ibnetdiscover, ThePortsOfOneCardStayInOneHost) {
  const auto nodes = [](std::initializer_list<const char*> descriptions) {
    std::string text;
    for (int card = 0; const char* description : descriptions) {
      for (const int port : {1, 2}) {
        text += fmt::format("CA 9 {0} 0x{1}{0} 4x QDR - SW 1 {2} 0xff ( '{3}' - 's' )\n", port, card + 1,
                            2 * card + port, description);
      }
      ++card;
    }
    return read_topology(text, "f").nodes.size();
  };
  EXPECT_EQ(nodes({"a mlx4_0", "b mlx4_0", "b mlx4_1"}), 2);
  for (const char* same : {"ubuntu mlx4_0", "ubuntu", " HCA-1", "MT4099 ConnectX3 Mellanox Technologies"}) {
    EXPECT_EQ(nodes({same, same, same}), 3) << same;
  }
  EXPECT_EQ(nodes({"a", "a", "b", "b"}), 2);
}

TEST(Ibnetdiscover, QuotationMarksMayBeCurled) {
  EXPECT_THAT(read_topology("CA 3 1 0xa 4x EDR - SW 1 10 0x1 ( ‘n1 HCA-1’ – ‘top’ )", "f").nodes,
              ElementsAre("n1"));
}

TEST(Ibnetdiscover, ASpeedThatTheToolCannotNameIsTheMachines) {
  const Inventory inventory = read_topology(
      "CA 3 1 0xa 4x ??? - SW 1 10 0x1 ( 'n1 HCA-1' - 'top' )\nCA 4 1 0xb 4x EDR - SW 1 11 0x1 ( 'n2 HCA-1' "
      "- 'top' )",
      "f");
  EXPECT_THAT(rates(inventory), ElementsAre("", "100Gb/s"));
  EXPECT_THAT(inventory.notes, ElementsAre(HasSubstr("no width or speed for 1 port")));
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

const std::string scontrol = R"(SwitchName=leaf1 Level=0 LinkSpeed=1 Nodes=n[1-2]
SwitchName=leaf2 Level=0 LinkSpeed=1 Nodes=n[3-4]
SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-4] Switches=leaf[1-2]
)";

TEST(Slurm, AboveLevelZeroScontrolListsDescendants) {
  EXPECT_THAT(counts(read_topology(scontrol, "f")), ElementsAre(4, 3, 4 + 2));
  for (const char* none : {"", " Nodes=", " Nodes=(null)"}) {
    EXPECT_THAT(counts(read_topology(scontrol + "SwitchName=spare Level=0 LinkSpeed=1" + none, "f")),
                ElementsAre(4, 4, 4 + 2));
  }
  EXPECT_THAT(why_refused(scontrol + "SwitchName=root Level=2 Nodes=n[1-5] Switches=top"),
              HasSubstr("line 4: \"n5\" is on no switch of level 0"));
}

TEST(Slurm, ASwitchMayHaveNoChildren) {
  const Inventory inventory = read_topology(R"(SwitchName=top Switches=leaf1,spare
SwitchName=leaf1 Nodes=n[1-4]
SwitchName=spare
)",
                                            "f");
  EXPECT_THAT(counts(inventory), ElementsAre(4, 3, 4 + 2));
  EXPECT_THAT(inventory.notes, ElementsAre(HasSubstr("\"spare\" lists neither")));
}

TEST(Slurm, ALineThatMayHoldNodesIsNeverSkipped) {
  const std::string first = "SwitchName=a Nodes=n[1-2],\n";
  for (const char* line : {"n[3-4]", "SwichName=b Nodes=n3", "SwitchName b Nodes=n3", "Include more.conf"}) {
    EXPECT_THAT(why_refused(first + line), HasSubstr("line 2: ")) << line;
  }
}

TEST(Slurm, AWrappedListOrAGluedPromptIsRefused) {
  for (const char* text : {"SwitchName=a Nodes=n[1-2],\nbigmem\n", "SwitchName=a Nodes=n1\ngpu[1-4], gpu7\n",
                           "SwitchName=a Nodes=n1,lo\ngin\nSwitchName=b Switches=a\n"}) {
    EXPECT_THAT(why_refused(text), HasSubstr("the terminal has wrapped")) << text;
  }
  EXPECT_THAT(why_refused("SwitchName=a Nodes=n[1-2]ann@head:~$"),
              HasSubstr("has a prompt run into the line?"));
  EXPECT_EQ(read_topology("SLURM_JOB_ID=7\nSwitchName=a Nodes=n[1-2]\ndone\n", "f").nodes.size(), 2);
}

TEST(Ibnetdiscover, AWrappedLineDoesNotLoseItsRate) {
  EXPECT_THAT(why_refused(std::string(dump).replace(dump.find(" lid 3 4xEDR"), 1, "\n")),
              HasSubstr("line 5: this is the end of the port's line"));
}

TEST(Dot, TextAfterTheGraphIsSkippedUnlessItIsDot) {
  const std::string graph = "graph {\n a -- s /* } */\n \"b}\" -- s\n}\n";
  for (const char* other : {"$ ls /tmp/*.dot", "--- done ---", "echo ${X}", "dot --help"}) {
    EXPECT_EQ(read_topology(fmt::format("{0}\n{1}{0}\n", other, graph), "f").nodes.size(), 2) << other;
  }
  EXPECT_THAT(why_refused(graph + "c -- s\n}\n"), HasSubstr("Graphviz cannot read it"));
}

TEST(Dot, DifferentGraphsUnderHostsLabelsAreNoCopies) {
  EXPECT_THAT(
      why_refused("h1: graph {\nh1: a -- s\nh1: b -- s\nh1: }\nh2: graph {\nh2: c -- s\nh2: d -- s\nh2: }\n"),
      HasSubstr("more than one graph"));
}

/// The parameter is a clean file of one format.
class Transcripts : public testing::TestWithParam<std::string> {
 protected:
  static void expect_same_fabric(const std::string& text, const std::string& note) {
    const Inventory clean = read_topology(GetParam(), "f");
    const Inventory inventory = read_topology(text, "f");
    EXPECT_EQ(inventory.nodes, clean.nodes) << text;
    EXPECT_EQ(inventory.switches, clean.switches) << text;
    EXPECT_EQ(rates(inventory), rates(clean)) << text;
    EXPECT_THAT(fmt::to_string(fmt::join(inventory.notes, "\n")), HasSubstr(note)) << text;
  }

  /// Fills in each line's number for {0}, and its text for {1}.
  static std::string with_lines_as(const std::string& form) {
    std::string text;
    for (int number = 7; const std::string_view line : split(GetParam(), '\n')) {
      text += fmt::format(fmt::runtime(form), ++number, line);
    }
    return text;
  }
};

INSTANTIATE_TEST_SUITE_P(Formats, Transcripts,
                         testing::Values(dump, dump_with_router, scontrol,
                                         "CA 3 1 0xa 4x EDR - SW 1 10 0x1 ( 'n1 HCA-1' - 'top' )\n"
                                         "SW 1 11 0x1 1x SDR - CA 4 1 0xb ( 'top' - 'n2 HCA-1' )\n",
                                         "graph {\n a -- s [rate=\"1Gb/s\"]\n b -- s\n}\n"),
                         [](const auto& each) { return std::to_string(each.index); });

TEST_P(Transcripts, PromptsAndProgressAreSkippedWithANote) {
  for (
      const char* other :
      {"$ sudo ibnetdiscover", "[root@head ~]# scontrol show topology",
       "[sudo] password for ann:", "ann@head:~$ grep SwitchName= topology.conf", "[1]+  Done", "CA 'mlx5_0'",
       "Connection to head closed.",
       R"(DR path slid 0; dlid 0; 0,1 -> new remote Switch {00000000000000a0} portnum 0 base lid 1-1"sw1")"}) {
    if (GetParam().starts_with("graph") && std::string_view(other).starts_with("DR")) {
      continue;  // only ibnetdiscover prints this
    }
    expect_same_fabric(fmt::format("{0}\n{1}{0}\n", other, GetParam()),
                       "skipped 2 lines of other text: line 1");
  }
}

TEST_P(Transcripts, APrefixIsTakenOffEachLine) {
  for (const char* prefix :
       {"head-1.ib: ", "[0] ", "[1,0]<stdout>:", "{0:6}\t", "2025-01-06T10:00:{0:02}.5Z ",
        "Jan  6 10:00:{0:02} head job[77]: ", "> ", "\033[32mhead\033[0m | "}) {
    expect_same_fabric("$ run\n" + with_lines_as(std::string(prefix) + "{1}\n"), "a prefix such as");
  }
}

TEST_P(Transcripts, OneOfSeveralHostsCopiesIsRead) {
  expect_same_fabric(with_lines_as("n1: {1}\nlogin: {1}\n"), "only the lines of \"n1:\"");
}

TEST_P(Transcripts, ControlCodesAreNoText) {
  expect_same_fabric("\033]0;ann@head\a" + with_lines_as("\033[1;31m\033[K{1}\033(B\033[m\xC2\xA0\r\r\n"),
                     "");
}

TEST(Ibnetdiscover, WarningsAndProgressMayStandBetweenPorts) {
  std::string text = dump;
  text.insert(text.find("[2]"), "ibwarn: [77] mad_rpc: _do_madrpc failed\n[ 12.5] mlx5_core: link up\n");
  const Inventory inventory = read_topology(text, "f");
  EXPECT_THAT(counts(inventory), ElementsAre(2, 2, 5));
  EXPECT_THAT(inventory.notes, ElementsAre(HasSubstr("line 6, \"[ 12.5]"), HasSubstr("1 warning")));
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

TEST(Dot, AMalformedGraphOfSitesIsRefused) {
  const auto with = [](const std::string& more) {
    return why_refused(R"(graph { a [type=site]; b [type=site]; node [type=switch]; "a/s"; "b/s"
                          node [type=host]; "a/n" -- "a/s"; "b/n" -- "b/s"; a -- b; )" +
                       more + "}");
  };
  EXPECT_THAT(with("n"), HasSubstr("\"n\" is at no site"));
  EXPECT_THAT(with(R"("a/s" -- "b/s")"), HasSubstr("joins two vertices with type=site"));
  EXPECT_THAT(with("a -- b"), HasSubstr("an earlier edge"));
  EXPECT_THAT(with("b -- a [down=true]"), HasSubstr("only the edges within a site"));
  EXPECT_THAT(with("c [type=site]"), HasSubstr("the site \"c\": it has no host"));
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
