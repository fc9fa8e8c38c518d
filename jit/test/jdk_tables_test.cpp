// Checks the tables of vm/known/tables/, and the bindings of native methods, against the class files of a JDK: the one
// in TEST_JDK, or else the one that the VM was built with. It is among the compiler's tests because it must also see
// the compiler's intrinsics.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "jit/frontend/intrinsics.h"
#include "jit/library/helpers.h"
#include "port/check.h"
#include "port/file.h"
#include "port/library.h"
#include "port/system.h"
#include "vm/jdk/boot/natives.h"
#include "vm/known/known.h"
#include "vm/parser/class_parser.h"
#include "vm/recorder/natives.h"

namespace vm {
namespace {

using Complaints = std::vector<std::string>;

std::string jdkHome() {
  const char* chosen = port::environmentVariable("TEST_JDK");
  return chosen != nullptr ? chosen : JDK_HOME;
}

// The JDK's classes, parsed but not loaded, so that no VM need run. They may be in any module.
class Jdk {
 public:
  // Null if the JDK has no such class.
  static const Class* find(std::string_view name) {
    static auto* jdk = new Jdk;
    const auto [entry, isNew] = jdk->classes_.try_emplace(std::string(name));
    if (isNew) entry->second = jdk->parse(entry->first);
    return entry->second;
  }

 private:
  Jdk() {
    const OrProblem<port::LibraryHandle> library = port::openLibrary((jdkHome() + "/lib/libjimage.so").c_str());
    VM_CHECK(!library.failed());
    library_ = *library;
    int32_t status = 0;
    image_ = call<void*>("JIMAGE_Open", (jdkHome() + "/lib/modules").c_str(), &status);
    VM_CHECK(image_ != nullptr);
  }

  template <typename R, typename... Args>
  R call(const char* function, Args... args) const {
    return reinterpret_cast<R (*)(Args...)>(port::findSymbol(library_, function))(args...);
  }

  const Class* parse(const std::string& name) {
    const auto* module = call<const char*>("JIMAGE_PackageToModule", image_, std::string(packageOf(name)).c_str());
    if (module == nullptr) return nullptr;
    int64_t size = 0;
    const auto location =
        call<int64_t>("JIMAGE_FindResource", image_, module, std::to_string(runningRelease.number).c_str(),
                      (name + ".class").c_str(), &size);
    if (location == 0) return nullptr;
    TentativeArena arena(arena_);
    const std::span<uint8_t> bytes = arena.makeArray<uint8_t>(size);
    call<int64_t>("JIMAGE_GetResource", image_, location, bytes.data(), size);
    ParsedClass& parsed = parsed_[name];
    const std::optional<FormatError> error = parseClass(bytes, arena, symbols_, {}, parsed);
    VM_CHECK(!error);
    arena.keep();
    return &parsed.type;
  }

  port::LibraryHandle library_;
  void* image_;
  Arena arena_;
  SymbolOwner symbols_;
  std::map<std::string, ParsedClass> parsed_;
  std::map<std::string, const Class*> classes_;
};

std::string nameOf(const MemberRow& row) {
  return fmt::format("{}.{} {}", rowOf(row.holder).name, row.name, row.descriptor);
}

Complaints checkClasses(std::span<const ClassRow> rows) {
  Complaints complaints;
  for (const ClassRow& row : rows) {
    if (row.releases.hasRunning() && Jdk::find(row.name) == nullptr)
      complaints.push_back(fmt::format("{}: no such class", row.name));
  }
  return complaints;
}

// Returns null if the row is right. `declared` selects the fields or the methods of a class.
template <typename Members>
const char* faultOf(const MemberRow& row, Members Class::*declared) {
  if (!rowOf(row.holder).releases.hasRunning()) return "its class's row is not for this release";
  const Class* holder = Jdk::find(rowOf(row.holder).name);
  if (holder == nullptr) return "no such class";
  for (const auto& member : holder->*declared) {
    if (!member.name->is(row.name)) continue;
    if (row.kind == MemberKind::Injected) return "injected, but the JDK declares that name";
    if (!member.descriptor->is(row.descriptor)) continue;
    if (member.access.isStatic() == (row.kind == MemberKind::Static)) return nullptr;
    return member.access.isStatic() ? "static in the JDK" : "not static in the JDK";
  }
  return row.kind == MemberKind::Injected ? nullptr : "no such member";
}

template <typename Members>
Complaints checkMembers(std::span<const MemberRow> rows, Members Class::*declared) {
  Complaints complaints;
  for (const MemberRow& row : rows) {
    if (const char* fault = row.releases.hasRunning() ? faultOf(row, declared) : nullptr)
      complaints.push_back(fmt::format("{}: {}", nameOf(row), fault));
  }
  return complaints;
}

// Whether a KnownField<T> reads the whole of a field with this descriptor, and no more.
template <typename T>
bool holds(KnownField<T> /*field*/, std::string_view descriptor) {
  const Type type = typeOf(descriptor);
  if (std::is_class_v<T> || type == Type::Reference) return std::is_class_v<T> && type == Type::Reference;
  return sizeof(T) == size_t{1} << sizeShiftOf(type) &&
         std::is_floating_point_v<T> == (type == Type::Float || type == Type::Double);
}

std::span<const IntrinsicRow> intrinsicRows() { return std::span(kIntrinsicRows).subspan(1); }  // without None

class JdkTables : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    const std::string description = port::readFile(jdkHome() + "/release").value_or("");
    for (const Release& release : kReleases) {
      if (description.find(fmt::format("JAVA_VERSION=\"{}", release.number)) != std::string::npos)
        runningRelease = release;
    }
    NativeTable natives;
    bindJdkNatives(natives);
    recorder::bindEntryNatives(natives);
    recorder::bindJvmNatives(natives);
  }
};

TEST_F(JdkTables, ClassesResolve) { EXPECT_EQ(checkClasses(kClassRows), Complaints()); }

TEST_F(JdkTables, FieldsResolve) { EXPECT_EQ(checkMembers(kFieldRows, &Class::fields), Complaints()); }

TEST_F(JdkTables, MethodsResolve) { EXPECT_EQ(checkMembers(kMethodRows, &Class::methods), Complaints()); }

TEST_F(JdkTables, IntrinsicsResolve) {
  std::vector<MemberRow> methods;
  for (const IntrinsicRow& row : intrinsicRows()) methods.push_back(row.method);
  EXPECT_EQ(checkMembers(methods, &Class::methods), Complaints());
}

TEST_F(JdkTables, CppTypesOfFieldsFitTheirDescriptors) {
  const std::pair<FieldId, bool> fields[] = {
#define JDK_CLASS(...)
#define JDK_FIELD(holder, id, kind, name, descriptor, ...) \
  {FieldId::holder##_##id, holds(known::holder::id, descriptor)},
#define JDK_METHOD(...)
#include "vm/known/tables/members.def"
  };
  for (const auto& [id, fits] : fields) EXPECT_TRUE(fits) << nameOf(rowOf(id));
}

// This fails for the second of two rows that describe one method.
TEST_F(JdkTables, EachIntrinsicIsFoundByItsName) {
  for (const IntrinsicRow& row : intrinsicRows()) {
    const MemberRow& method = row.method;
    const Intrinsic found = findIntrinsic(intrinsicsOf(rowOf(method.holder).name), method.name, method.descriptor);
    EXPECT_EQ(found == idOf(row), method.releases.hasRunning()) << nameOf(method);
  }
  EXPECT_TRUE(intrinsicsOf("java/lang/Mat").empty());
  EXPECT_EQ(findIntrinsic(intrinsicsOf("java/lang/Math"), "sqrt", "(F)F"), Intrinsic::None);
}

TEST_F(JdkTables, EachIntrinsicHasAnImplementation) {
  const jit::LibraryHelpers helpers =
      jit::libraryHelpersFor({.hasCarrylessMultiply = true, .hasAes = true, .hasAvx512 = true});
  for (const IntrinsicRow& row : intrinsicRows()) {
    SCOPED_TRACE(nameOf(row.method));
    const NativeTable::Implementation* leaf = NativeTable::leafOf(idOf(row));
    const auto helperCount = std::ranges::count(helpers, idOf(row), &jit::LibraryHelper::intrinsic);
    const auto compiledCount = helperCount + (jit::Intrinsics::hasExpansion(idOf(row)) ? 1 : 0);
    EXPECT_TRUE(leaf != nullptr || compiledCount > 0) << "nothing implements it";
    EXPECT_LE(compiledCount, 1) << "the compiler uses only one expansion or helper";
    EXPECT_TRUE(leaf == nullptr || leaf->fits(row.method.descriptor, row.method.kind == MemberKind::Static))
        << "its leaf has other parameters or another result";
  }
}

// A binding that matches no method is never used, and the VM would say nothing.
TEST_F(JdkTables, EachBindingHasAMethod) {
  for (const NativeTable::Binding& binding : NativeTable::bindings()) {
    const Class* type = Jdk::find(binding.className);
    auto isBound = [&](const Method& method) { return NativeTable::matches(binding, method); };
    EXPECT_TRUE(type != nullptr && std::ranges::any_of(type->methods, isBound))
        << binding.className << "." << binding.name;
  }
}

TEST_F(JdkTables, PlantedWrongRowsAreReportedByName) {
  const Releases kLater{static_cast<uint8_t>(runningRelease.number + 1)};
  const ClassRow classes[] = {
      {"java/lang/Strung", kSince17}, {"no/such/Package", kSince17}, {"java/lang/Next", kLater}};
  EXPECT_EQ(checkClasses(classes), (Complaints{"java/lang/Strung: no such class", "no/such/Package: no such class"}));

  const MemberRow fields[] = {{"value", "[B", ClassId::String, MemberKind::Instance, kSince17},
                              {"value", "[C", ClassId::String, MemberKind::Instance, kSince17},
                              {"hash", "J", ClassId::String, MemberKind::Injected, kSince17},
                              {"out", "Ljava/io/PrintStream;", ClassId::System, MemberKind::Instance, kSince17}};
  EXPECT_EQ(checkMembers(fields, &Class::fields),
            (Complaints{"java/lang/String.value [C: no such member",
                        "java/lang/String.hash J: injected, but the JDK declares that name",
                        "java/lang/System.out Ljava/io/PrintStream;: static in the JDK"}));

  const MemberRow methods[] = {{"squirt", "(D)D", ClassId::Math, MemberKind::Static, kSince17},
                               {"squirt", "(F)F", ClassId::Math, MemberKind::Static, kLater},
                               {"hashCode", "()I", ClassId::Object, MemberKind::Static, kSince17}};
  EXPECT_EQ(checkMembers(methods, &Class::methods),
            (Complaints{"java/lang/Math.squirt (D)D: no such member",
                        "java/lang/Object.hashCode ()I: not static in the JDK"}));
}

}  // namespace
}  // namespace vm
