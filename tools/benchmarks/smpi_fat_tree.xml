<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- For peers.py: 32 leaves of 32 nodes under 16 spines. -->
<platform version="4.1">
  <cluster id="tree" prefix="node" suffix="" radical="0-1023" speed="1Gf" bw="100Gbps" lat="250ns"
           topology="FAT_TREE" topo_parameters="2;32,32;1,16;1,1"/>
</platform>
