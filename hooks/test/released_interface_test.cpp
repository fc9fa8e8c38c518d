// Agents that were built against an earlier vitrine/agent.h must keep working, so what it had may only be added to.
#include <gtest/gtest.h>
#include <vitrine/agent.h>

#include <fstream>
#include <map>
#include <utility>

#include "hooks/event_types.h"

namespace hooks {
namespace {

// One line for each event, and one for each enum in it.
std::vector<std::string> describe(const EventType& type) {
  std::vector<std::string> lines{type.name};
  for (const EventField& field : type.fields) {
    lines[0] += std::string(" ") + field.name + "@" + std::to_string(field.offset) + ":" + std::to_string(field.bytes);
    if (field.enumerators.empty()) continue;
    lines.push_back(std::string(type.name) + "." + field.name);
    for (const char* enumerator : field.enumerators) lines.back() += std::string(" ") + enumerator;
  }
  return lines;
}

std::string firstWordOf(const std::string& line) { return line.substr(0, line.find(' ')); }

bool extends(const std::string& line, const std::string& old) { return (line + ' ').starts_with(old + ' '); }

// The file only grows: an event that gains a member gets a further line. So the layout of each version stays on record.
TEST(ReleasedInterface, EveryEventIsRecordedAndKeepsItsMembers) {
  std::map<std::string, std::string> released;
  std::ifstream file(RELEASED_EVENTS);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    const std::string old = std::exchange(released[firstWordOf(line)], line);
    EXPECT_TRUE(old.empty() || extends(line, old)) << "this breaks agents: it was\n" << old << "\nand is\n" << line;
  }
  for (const EventType& type : eventTypes()) {
    for (const std::string& line : describe(type)) {
      const std::string old = released[firstWordOf(line)];
      released.erase(firstWordOf(line));
      EXPECT_TRUE(old.empty() || extends(line, old)) << "this breaks agents: it was\n" << old << "\nand is\n" << line;
      EXPECT_EQ(line, old) << "raise VITRINE_AGENT_VERSION, and add this line to the end of " RELEASED_EVENTS ":\n"
                           << line;
    }
  }
  for (const auto& [name, line] : released) ADD_FAILURE() << name << " is gone, which breaks agents";
}

TEST(ReleasedInterface, FunctionsKeepTheirPlaces) {
  size_t expected = 0;
#define PLACE(function) offsetof(VitrineVm, function)
  for (size_t offset :
       {PLACE(listen), PLACE(unlisten), PLACE(reserve), PLACE(unreserve), PLACE(isEnabled), PLACE(listenerTimes),
        PLACE(setAllocationInterval), PLACE(startTrace), PLACE(bindThread), PLACE(unbindThread), PLACE(listThreads),
        PLACE(describeThread), PLACE(walkStack), PLACE(describeMethod), PLACE(className), PLACE(memorySizes),
        PLACE(cpuLoad), PLACE(memoryCategories)})
    EXPECT_EQ(offset, expected += sizeof(void*));
}

// The agent allocates these, so they cannot even grow.
TEST(ReleasedInterface, ResultsKeepTheirSizes) {
  EXPECT_EQ(sizeof(VitrineListenerTime), 40);
  EXPECT_EQ(sizeof(VitrineFrame), 24);
  EXPECT_EQ(sizeof(VitrineMethodInfo), 40);
  EXPECT_EQ(sizeof(VitrineThreadInfo), 132);
  EXPECT_EQ(sizeof(VitrineMemorySizes), 32);
  EXPECT_EQ(sizeof(VitrineCpuLoad), 16);
  EXPECT_EQ(sizeof(VitrineMemoryCategory), 32);
}

}  // namespace
}  // namespace hooks
