// The life of the classes of Java events. Each is extended as it is loaded, and registers with the JDK as it is
// initialised. The JDK's Java code instruments it: as it is loaded during a recording, or else once it is enabled.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "vm/model/class.h"
#include "vm/model/thread.h"
#include "vm/upcalls/event_class_services.h"

namespace vm::recorder {

EventClassServices& eventClassServices();

// The number of a Java class that serves as a type in a recording: an event, an annotation or a setting.
int64_t typeIdOf(const Class& type);
int64_t unloadedEventClassCount();

// Whether the class is one of events, but could not be extended.
bool isUnusableEventClass(const Class& type);
// While this is set, a class is instrumented as it is loaded even without a recording.
void setInstrumentsAlways(bool isAlways);
// The classes are those of events, and in some releases those of the JDK that write events.
Result<> instrumentLoadedClasses(Thread& thread, std::span<Class* const> types);

}  // namespace vm::recorder
