// What CompiledMethodLoad says of a compiled method. It is a copy, which stays good after the code has been freed.
#pragma once

#include <jvmti.h>
#include <jvmticmlr.h>

#include <vector>

#include "vm/code/code_cache.h"
#include "vm/jvmti/post.h"

namespace vm::jvmti {

// Make and destroy it on a Running thread. It keeps the classes of the methods that it names loaded.
class CodeDescription {
 public:
  explicit CodeDescription(const CompiledMethod& code);
  ~CodeDescription();
  CodeDescription(const CodeDescription&) = delete;
  CodeDescription& operator=(const CodeDescription&) = delete;

  void send(const Delivery& to) const;

 private:
  void addSite(const DebugInfo& info, const Site& site);
  void keepLoaded(const Method& method);

  jmethodID method_;
  std::span<uint8_t> code_;
  // For each stretch of code, the place in the compiled method itself.
  std::vector<jvmtiAddrLocationMap> addressMap_;
  // For the end of each stretch, the inlined frames too, innermost first. Profilers such as perf-map-agent read this
  // record of jvmticmlr.h. Each site's frames follow the previous site's in the two lists.
  std::vector<PCStackInfo> sites_;
  std::vector<jmethodID> frameMethods_;
  std::vector<jint> frameBcis_;
  std::vector<Handle<Object>> mirrors_;
};

}  // namespace vm::jvmti
