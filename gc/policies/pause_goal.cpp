#include "gc/policies/pause_goal.h"

#include "options/option.h"
#include "port/time.h"

namespace gc {
namespace {

VM_OPTION options::Option<uint32_t> kGoalMillis{"-Xgc",
                                                "targetPausetime=<MILLIS>",
                                                10,
                                                "the pause that gencon sizes its work for",
                                                {.least = 1, .hotspotName = "MaxGCPauseMillis"}};

}  // namespace

PauseGoal::PauseGoal(const Settings& settings) : nanos_(settings[kGoalMillis] * port::kNanosPerMilli) {}

}  // namespace gc
