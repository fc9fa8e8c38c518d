#include "vm/jdk/management/agent.h"

#include "vm/classes/loading.h"
#include "vm/linking/initialization.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/strings.h"

namespace vm {

// The system class loader finds a module that was loaded late, as it does those of the boot layer.
Result<Method*> managementAgentMethod(Thread& thread, KnownMethod method) {
  const HandleScope scope(thread);
  TRY(known::Modules::loadModule.call<Ref<Object>>(thread,
                                                   thread.hold(TRY(newString(thread, "jdk.management.agent")))));
  Loader& loader = loaderOf(TRY(known::ClassLoader::getSystemClassLoader.call<Ref<Object>>(thread)));
  Class* agent = TRY(loadClass(thread, loader, intern(known::Agent::klass.name())));
  TRY(initializeClass(thread, *agent));
  return &method.in(*agent);
}

}  // namespace vm
