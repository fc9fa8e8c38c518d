// What follows from the table of operations: views, the text form of payloads, and the rule of lowering.
#include <gtest/gtest.h>

#include "jit/ir/checker.h"
#include "jit/ir/views.h"
#include "jit/test/text_parser.h"

namespace jit {
namespace {

TEST(Views, NameTheInputsWithAndWithoutAnOptionalOne) {
  Graph graph;
  Node* base = graph.i64(1);
  Node* value = graph.i32(2);
  for (Node* index : {graph.i32(3), static_cast<Node*>(nullptr)}) {
    Node* node = graph.makeAccess(Op::Store, Type::Void, base, index, {&value, 1});
    node->place().offset = 24;
    const auto store = as<Op::Store>(node);
    EXPECT_EQ(std::tuple(store.base(), store.index(), store.value(), store->offset),
              std::tuple(base, index, value, 24));
    EXPECT_EQ(node->index(), index);
  }
}

TEST(Payloads, BelongToTheOperationsThatTheTableNames) {
  Graph graph;
  const Node* load = graph.make(Op::Load, Type::I32);
  EXPECT_TRUE(load->has(PayloadBit::MemoryAccess) && load->has(PayloadBit::Place));
  EXPECT_FALSE(load->has(PayloadBit::Constant) || load->has(PayloadBit::BarrierSite));
}

TEST(Payloads, ArePrintedAsTheyWereParsed) {
  for (const std::string node : {
           "store 8L 1 offset=-4 scale=2 access=u16 alias=off-heap order=release fault=truncated-file",
           "store 8L 1 access=i32 alias=4096 order=freeze final reason=receiver needs=bytes",
           "barrier null null point=before-store offset=8 access=ref alias=ref[]",
           "call kind=leaf function=0x1234 touches-heap",
           "call null kind=virtual method=Point.get()I deopt-on-throw",
           "slowcall null path=wake-successor",
           "fence order=volatile",
           "checkpoint takes-guards has-run-long",
           "reduce 1 op=xor lane=i64",
       }) {
    Graph graph;
    ASSERT_EQ(parseGraph("b0:\n" + node + "\nreturn", graph).text(), "");
    EXPECT_NE(printGraph(graph).find("  " + node + "\n"), std::string::npos) << printGraph(graph);
  }
}

TEST(Checker, RefusesAHighLevelNodeInALoweredGraph) {
  Graph graph;
  ASSERT_EQ(parseGraph("b0:\n %a = param.ref nonnull\n unlock %a\n return 0", graph).text(), "");
  EXPECT_EQ(checkGraph(graph).text(), "");
  graph.isLowered = true;
  EXPECT_TRUE(checkGraph(graph).text().ends_with("should have been lowered"));
}

TEST(Checker, DemandsTheBarrierOfEachWriteBeforeTheNextSafepoint) {
  const std::string store = "store %a %a offset=16 access=ref alias=any\n";
  const std::string barrier = "barrier %a %a offset=16 access=ref alias=any\n";
  const std::string copy = "copyarray %a 0 %a 1 2 access=ref\n";
  auto faultOf = [](const std::string& nodes) {
    Graph graph;
    EXPECT_EQ(parseGraph("b0:\n %a = param.ref nonnull\n" + nodes + "return 0", graph).text(), "");
    graph.hasAllBarriers = true;
    return std::string(checkGraph(graph).text());
  };
  EXPECT_EQ(faultOf(store + barrier), "");
  EXPECT_EQ(faultOf(copy + "rangebarrier %a 1 2\n"), "");
  for (const std::string& nodes : {store, copy, barrier + store, store + "poll state 0 [ | | ]\n" + barrier})
    EXPECT_TRUE(faultOf(nodes).ends_with("no barrier follows it")) << nodes;
}

}  // namespace
}  // namespace jit
