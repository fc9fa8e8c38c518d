// Where the back end puts the fences of volatile stores.
#include <gtest/gtest.h>

#include "jit/ir/checker.h"
#include "jit/test/text_parser.h"
#include "jit/x64/back_end.h"

namespace jit {
namespace {

// In the text, each capital letter stands for a line: Store, Load, Plain load and Compare-and-set.
std::string expand(std::string_view text) {
  std::string lines = "b0:\n %p = param.i64\n %n = param.i32\n";
  for (int count = 0; const char letter : text) {
    const std::string name = " %v" + std::to_string(count++);
    if (letter == 'S') {
      lines += " store %p 1 access=i32 alias=any order=volatile\n";
    } else if (letter == 'L' || letter == 'P') {
      lines += name + " = load.i32 %p access=i32 alias=any" + (letter == 'L' ? " order=acquire\n" : "\n");
    } else if (letter == 'C') {
      lines += name + " = cas.i32 %p 0 1 access=i32 alias=any order=volatile\n";
    } else {
      lines += letter;
    }
  }
  return lines;
}

// Returns the same letters for the resulting graph, with F for a fence and a bar after each block.
std::string afterDelaying(std::string_view text) {
  Graph graph;
  EXPECT_EQ(parseGraph(expand(text), graph).text(), "");
  delayFences(graph);
  EXPECT_EQ(checkGraph(graph).text(), "");
  std::string letters;
  for (const Block* block : graph.blocks) {
    for (const Node* node : block->nodes()) {
      if (node->is(Op::Store)) letters += node->memory().order == MemoryOrder::Volatile ? "SF" : "S";
      if (node->is(Op::Load)) letters += node->memory().isOrdered() ? "L" : "P";
      if (node->is(Op::CompareAndSet)) letters += "C";
      if (node->is(Op::Fence)) letters += "F";
    }
    letters += "|";
  }
  return letters;
}

TEST(Fences, WaitForTheNextOrderedLoadOrTheReturn) {
  EXPECT_EQ(afterDelaying("SPLL return 0"), "SPFLL|");
  EXPECT_EQ(afterDelaying("SSP return 0"), "SSPF|");
  EXPECT_EQ(afterDelaying("SLSL return 0"), "SFLSFL|");
}

TEST(Fences, AreNotNeededAfterALockedInstruction) { EXPECT_EQ(afterDelaying("SSCL return 0"), "SSCL|"); }

TEST(Fences, CrossAMergeOnlyIfEveryPathOwesOne) {
  EXPECT_EQ(
      afterDelaying("S branch eq %n 0 -> b1 b2\nb1: b0\nP goto -> b3\nb2: b0\nP goto -> b3\nb3: b1 b2\nL return 0"),
      "S|P|P|FL|");
  const std::string uneven =
      afterDelaying("S branch eq %n 0 -> b1 b2\nb1: b0\nC goto -> b3\nb2: b0\nP goto -> b3\nb3: b1 b2\nL return 0");
  EXPECT_TRUE(uneven == "S|C|PF|L|" || uneven == "S|PF|C|L|") << uneven;
}

TEST(Fences, ArePaidBeforeALoopAndBeforeEachRoundOfIt) {
  const std::string letters =
      afterDelaying("S goto -> b1\nb1: b0 b2\nLS branch eq %n 0 -> b2 b3\nb2: b1\nP goto -> b1\nb3: b1\nC return 0");
  EXPECT_TRUE(letters == "SF|LS|PF|C|" || letters == "SF|LS|C|PF|") << letters;
}

}  // namespace
}  // namespace jit
