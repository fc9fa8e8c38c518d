#include "vm/jvmti/code_description.h"

#include <algorithm>

#include "vm/jvmti/identifiers.h"
#include "vm/model/global_roots.h"
#include "vm/model/loader.h"

namespace vm::jvmti {

CodeDescription::CodeDescription(const CompiledMethod& code)
    : method_(idOf(*code.method)), code_(code.code.first(code.instructionBytes)) {
  keepLoaded(*code.method);
  for (const Site& site : code.debugInfo.sites()) {
    if (site.scope != 0) addSite(code.debugInfo, site);
  }
  // The lists have stopped growing, so pointers into them are now stable.
  for (size_t first = 0; PCStackInfo & site : sites_) {
    site.methods = &frameMethods_[first];
    site.bcis = &frameBcis_[first];
    first += site.numstackframes;
  }
}

CodeDescription::~CodeDescription() {
  for (const Handle<Object> mirror : mirrors_) deleteGlobalHandle(mirror);
}

// A site describes the code that ends at it.
void CodeDescription::addSite(const DebugInfo& info, const Site& site) {
  const void* start = sites_.empty() ? code_.data() : sites_.back().pc;
  sites_.push_back({code_.data() + site.offset, 0, nullptr, nullptr});
  for (Chunk chunk = site.scope; chunk != 0; ++sites_.back().numstackframes) {
    const Scope scope = info.scope(chunk);
    keepLoaded(*scope.method);
    frameMethods_.push_back(idOf(*scope.method));
    frameBcis_.push_back(static_cast<jint>(locationOf(*scope.method, static_cast<int>(scope.bci))));
    chunk = scope.caller;
  }
  const jlocation location = frameBcis_.back();
  if (addressMap_.empty() || addressMap_.back().location != location) addressMap_.push_back({start, location});
}

void CodeDescription::keepLoaded(const Method& method) {
  if (method.holder->loader->isPermanent) return;
  const Ref<Object> mirror = method.holder->mirror();
  if (std::ranges::none_of(mirrors_, [&](Handle<Object> kept) { return kept.get() == mirror; }))
    mirrors_.push_back(newGlobalHandle(mirror));
}

void CodeDescription::send(const Delivery& to) const {
  const jvmtiCompiledMethodLoadInlineRecord inlining{
      {JVMTI_CMLR_INLINE_INFO, JVMTI_CMLR_MAJOR_VERSION, JVMTI_CMLR_MINOR_VERSION, nullptr},
      static_cast<jint>(sites_.size()),
      const_cast<PCStackInfo*>(sites_.data())};
  to.call<jvmtiEventCompiledMethodLoad>(method_, static_cast<jint>(code_.size()), code_.data(),
                                        static_cast<jint>(addressMap_.size()), addressMap_.data(), &inlining);
}

}  // namespace vm::jvmti
