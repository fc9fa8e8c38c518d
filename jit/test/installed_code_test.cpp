// Tests dead code: it has been detached in a pause, and waits to be freed outside one.
#include "jit/runtime/installed_code.h"

#include <gtest/gtest.h>

#include "jit/frontend/method_shape.h"
#include "jit/test/sandbox.h"
#include "vm/model/class.h"
#include "vm/model/loader.h"
#include "vm/model/thread.h"

namespace jit {
namespace {

class DeadCode : public testing::Test {
 protected:
  static constexpr int kLoopBci = 0;  // code for a loop leaves its method's entry alone

  void SetUp() override {
    Sandbox::reset();
    static vm::Loader loader;  // for the method's profile
    method.holder->loader = &loader;
  }
  void TearDown() override { method.holder->loader = nullptr; }

  vm::Thread thread;
  vm::Method& method = *sandboxMethod("Point.get");
  Options options;
  ShapeCache shapes;
  Compilation compilation{thread, method, Tier::Optimized, kLoopBci, options, shapes};
};

TEST_F(DeadCode, IsNotFoundByItsAddress) {
  InstalledCode installed;
  MachineCode machineCode;
  machineCode.bytes.resize(1);
  vm::CompiledMethod* code = installed.install(compilation, machineCode);
  ASSERT_NE(code, nullptr);
  const auto pc = reinterpret_cast<uintptr_t>(code->code.data());
  {
    const port::LockGuard guard(codeLock);
    installed.retire(*code);
  }
  EXPECT_EQ(vm::code_cache::find(pc), code);
  installed.detachUnloading();
  EXPECT_EQ(vm::code_cache::find(pc), nullptr);
  installed.freeDetached([] {});
}

TEST_F(DeadCode, HasNoAssumptionsToBreak) {
  vm::Class& point = *sandboxClass("Point");
  const vm::Class& overrider = *sandboxClass("Left");
  auto* callSite = static_cast<vm::Object*>(&Sandbox::object(Sandbox::make(point)));
  compilation.constants.push_back(callSite);
  compilation.callSiteAssumptions.push_back({1, 0});
  compilation.hierarchyAssumptions.push_back({&point, &method, vm::selectMethod(point, method)});
  vm::CompiledMethod code{&method};
  Dependencies dependencies;
  dependencies.add(compilation, code);
  EXPECT_EQ(dependencies.brokenBy(overrider), std::vector{&code});
  EXPECT_EQ(dependencies.brokenBy(callSite), std::vector{&code});
  code.isDead = true;
  EXPECT_TRUE(dependencies.brokenBy(overrider).empty());
  EXPECT_TRUE(dependencies.brokenBy(callSite).empty());
}

}  // namespace
}  // namespace jit
