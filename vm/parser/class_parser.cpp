// The parser reads the file once, in order. A ByteReader that runs past its end returns zeros and remembers that it
// overran, so most reads need no check of their own: parse() reports a truncated file at the end.
#include "vm/parser/class_parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "port/address_map.h"
#include "vm/classfile/annotations.h"
#include "vm/classfile/versions.h"
#include "vm/known/tables/members.h"
#include "vm/parser/format_checks.h"

namespace vm {
namespace {

constexpr uint32_t kMagic = 0xcafebabe;
constexpr uint16_t kPreviewMinorVersion = 0xffff;
constexpr uint16_t kFirstVersionWithPreviews = 56;

// The bytes that follow the tag, apart from a Utf8's text; 0 for a tag that this version does not have.
int operandBytesOf(Tag tag, int version) {
  switch (tag) {
    case Tag::Utf8:
    case Tag::Class:
    case Tag::String:
      return 2;
    case Tag::Integer:
    case Tag::Float:
    case Tag::Fieldref:
    case Tag::Methodref:
    case Tag::InterfaceMethodref:
    case Tag::NameAndType:
      return 4;
    case Tag::Long:
    case Tag::Double:
      return 8;
    case Tag::MethodHandle:
      return version >= kJava7 ? 3 : 0;
    case Tag::MethodType:
      return version >= kJava7 ? 2 : 0;
    case Tag::InvokeDynamic:
      return version >= kJava7 ? 4 : 0;
    case Tag::Dynamic:
      return version >= kJava11 ? 4 : 0;
    default:
      return 0;
  }
}

class Parser {
 public:
  Parser(Bytes bytes, TentativeArena& arena, ParseOptions options, ParsedClass& result)
      : in_(bytes), arena_(arena), options_(options), result_(result), type_(result.type), pool_(type_.pool) {}

  std::optional<FormatError> parse() {
    bool parsed = readVersion() && readPool() && readHeader() && readFields() && readMethods() &&
                  readAttributes(in_, type_.attributes);
    if (in_.overran()) return FormatError{"Truncated class file"};
    if (!parsed) return error_;
    if (in_.remaining() > 0) return FormatError{"Extra bytes at the end of the class file"};
    type_.fieldIndex.build(type_.fields, arena_);
    type_.methodIndex.build(type_.methods, arena_);
    if (options_.checkFormat && !passes(checkDeclarations(result_))) return error_;
    if (options_.checkFormat && hasModuleAsInnerClass() && !failAsModule()) return error_;
    if (options_.honoursContended) {
      forEachAnnotation(pool_, annotationsIn(type_.attributes), [&](std::string_view type, ByteReader /*elements*/) {
        result_.contention.isolatesClass |= rowOf(ClassId::Contended).hasDescriptor(type);
      });
    }
    return std::nullopt;
  }

 private:
  template <typename... Args>
  bool fail(fmt::format_string<Args...> format, Args&&... args) {
    error_.message = fmt::vformat(format, fmt::make_format_args(args...));
    return false;
  }

  bool passes(const Problem& problem) { return !problem || fail("{}", problem.text()); }

  bool readVersion() {
    if (uint32_t magic = in_.u4(); magic != kMagic) return fail("Incompatible magic value {}", magic);
    uint16_t minor = type_.minorVersion = in_.u2();
    uint16_t major = type_.majorVersion = in_.u2();
    const uint16_t newest = runningRelease.newestClassVersion;
    bool isPreview = major >= kFirstVersionWithPreviews && minor != 0;
    bool isKnown = kOldestClassVersion <= major && major <= newest;
    bool isOurPreview = major == newest && minor == kPreviewMinorVersion;
    if (isKnown && (!isPreview || (isOurPreview && options_.allowPreview))) return true;
    error_.kind = FormatError::Kind::UnsupportedVersion;
    error_.followsName = true;
    if (isOurPreview) {
      error_.beforeName = "Preview features are not enabled for ";
      return fail("(class file version {}.{}). Try running with '--enable-preview'", major, minor);
    }
    if (major > newest) {
      return fail(
          "has been compiled by a more recent version of the Java Runtime (class file version {}.{}), this version of "
          "the Java Runtime only recognizes class file versions up to {}.0",
          major, minor, newest);
    }
    const char* fault = !isKnown                        ? "an invalid major version"
                        : minor == kPreviewMinorVersion ? "preview features that are unsupported"
                                                        : "an invalid non-zero minor version";
    return fail("(class file version {}.{}) was compiled with {}", major, minor, fault);
  }

  bool readPool() {
    uint16_t count = in_.u2();
    // If the file is too short for this many entries, force an overrun before any memory is allocated for them.
    if (count / 2 > in_.remaining()) in_.skip(count);
    if (count == 0 || in_.overran()) return fail("Illegal constant pool size {}", count);
    pool_.entries = arena_.makeArray<ConstantPool::Entry>(count);
    std::optional<Tag> moduleTag;
    for (size_t index = 1; index < count && !in_.overran(); ++index) {
      pool_.entries[index].data = in_.position();
      auto tag = static_cast<Tag>(in_.u1());
      int bytes = operandBytesOf(tag, type_.majorVersion);
      if (bytes == 0 && isModuleTag(tag)) {
        moduleTag = tag;
        bytes = 2;
      }
      if (bytes == 0) return failOnTag(tag);
      in_.skip(tag == Tag::Utf8 ? in_.u2() : bytes);
      // A long or double takes two entries (JVMS 4.4.5).
      if (bytes == 8 && ++index == count) return fail("A long or double is in the last constant pool entry");
    }
    // Only module-info may have Module and Package constants. The access flags, which come next, decide which error to
    // report.
    if (moduleTag) return (in_.u2() & AccessFlags::kModule) != 0 ? failAsModule() : failOnTag(*moduleTag);
    return !in_.overran() && (!options_.checkFormat || passes(checkConstantPool(pool_, type_.majorVersion)));
  }

  [[nodiscard]] bool isModuleTag(Tag tag) const {
    constexpr auto kModuleTag = static_cast<Tag>(19);
    constexpr auto kPackageTag = static_cast<Tag>(20);
    return (tag == kModuleTag || tag == kPackageTag) && type_.majorVersion >= kJava9;
  }

  bool failOnTag(Tag tag) { return fail("Unknown constant tag {} in class file", static_cast<int>(tag)); }

  bool failAsModule() {
    error_.kind = FormatError::Kind::ModuleDescriptor;
    error_.followsName = true;
    return fail("is not a class because access_flag ACC_MODULE is set");
  }

  [[nodiscard]] bool hasModuleAsInnerClass() const {
    if (type_.majorVersion < kJava9) return false;
    ByteReader in(type_.attribute("InnerClasses").value_or(Bytes()));
    for (int left = in.u2(); left > 0; --left) {
      in.skip(6);  // the inner class, the outer class and the name, which precede the flags
      if ((in.u2() & AccessFlags::kModule) != 0) return true;
    }
    return false;
  }

  bool isClassEntry(uint16_t index) const {
    return pool_.tag(index) == Tag::Class && pool_.tag(pool_.first(index)) == Tag::Utf8 &&
           !pool_.text(pool_.first(index)).starts_with('[');
  }

  bool readHeader() {
    uint16_t flags = in_.u2();
    if ((flags & AccessFlags::kModule) != 0 && type_.majorVersion >= kJava9) return failAsModule();
    type_.access.bits = flags & AccessFlags::kClassMask;
    // Old compilers left ACC_ABSTRACT off some interfaces.
    if (type_.isInterface() && type_.majorVersion < kJava6) type_.access.bits |= AccessFlags::kAbstract;
    type_.thisIndex = in_.u2();
    if (!isClassEntry(type_.thisIndex)) return fail("Invalid this class index {}", type_.thisIndex);
    type_.name = pool_.forField(pool_.first(type_.thisIndex));
    result_.superIndex = in_.u2();
    bool isRoot = result_.superIndex == 0 && type_.name->is(rowOf(ClassId::Object).name);
    if (!isRoot && !isClassEntry(result_.superIndex)) return fail("Invalid superclass index {}", result_.superIndex);
    for (int left = in_.u2(); left > 0; --left) {
      uint16_t index = in_.u2();
      if (!isClassEntry(index)) return fail("Invalid interface index {}", index);
      result_.interfaceIndexes.push_back(index);
    }
    return true;
  }

  bool readAttributes(ByteReader& in, Attributes& attributes) {
    attributes.table = in.position();
    for (int left = in.u2(); left > 0; --left) {
      uint16_t name = in.u2();
      if (pool_.tag(name) != Tag::Utf8) return fail("Invalid attribute name index {}", name);
      in.skip(in.u4());
    }
    return !in.overran() || fail("Truncated attribute");
  }

  template <typename Member>
  bool readMember(Member& member, uint16_t flagMask) {
    member.access.bits = in_.u2() & flagMask;
    uint16_t name = in_.u2();
    uint16_t descriptor = in_.u2();
    if (pool_.tag(name) != Tag::Utf8) return fail("Invalid member name index {}", name);
    if (pool_.tag(descriptor) != Tag::Utf8) return fail("Invalid member descriptor index {}", descriptor);
    member.name = pool_.forField(name);
    member.descriptor = pool_.forField(descriptor);
    return readAttributes(in_, member.attributes);
  }

  // Reads a count of fields or methods, and allocates them. If the rest of the file is too short for that many, this
  // forces an overrun instead, so that a tiny file cannot claim much memory.
  template <typename Member>
  std::span<Member> allocateMembers() {
    constexpr size_t kSmallestMember = 8;
    size_t count = in_.u2();
    if (count * kSmallestMember <= in_.remaining()) return arena_.makeArray<Member>(count);
    in_.skip(count * kSmallestMember);
    return {};
  }

  [[nodiscard]] Bytes annotationsIn(Attributes attributes) const {
    return attributes.find(pool_, "RuntimeVisibleAnnotations").value_or(Bytes());
  }

  // Handles @Contended, whose only element names a group of fields. A field with no group name is in a group of its
  // own.
  void addContendedField(uint16_t index, ByteReader elements) {
    const bool hasElement = elements.u2() == 1;
    elements.skip(2);
    const bool isString = hasElement && elements.u1() == 's';
    const uint16_t value = elements.u2();
    const std::string_view name = isString && pool_.tag(value) == Tag::Utf8 ? pool_.text(value) : "";
    std::vector<Contention::Group>& groups = result_.contention.groups;
    auto group = name.empty() ? groups.end() : std::ranges::find(groups, name, &Contention::Group::name);
    (group == groups.end() ? groups.emplace_back(Contention::Group{name}) : *group).fields.push_back(index);
  }

  bool readFields() {
    type_.fields = allocateMembers<Field>();
    for (Field& field : type_.fields) {
      if (!readMember(field, AccessFlags::kFieldMask)) return false;
      if (options_.checkFormat && !isValidFieldDescriptor(field.descriptor->text())) {
        return fail("Field \"{}\" has illegal signature \"{}\"", field.name->text(), field.descriptor->text());
      }
      field.type = typeOf(field.descriptor->text());
      if (!options_.isPrivileged && !options_.honoursContended) continue;
      bool isContended = false;
      forEachAnnotation(pool_, annotationsIn(field.attributes), [&](std::string_view type, ByteReader elements) {
        field.isStable |= options_.isPrivileged && rowOf(ClassId::Stable).hasDescriptor(type);
        if (rowOf(ClassId::Contended).hasDescriptor(type) && !field.access.isStatic() &&
            !std::exchange(isContended, true))
          addContendedField(&field - type_.fields.data(), elements);
      });
    }
    return true;
  }

  bool readMethods() {
    type_.methods = allocateMembers<Method>();
    for (Method& method : type_.methods) {
      if (!readMember(method, AccessFlags::kMethodMask) || !readSignature(method)) return false;
      int bodies = 0;
      bool valid = true;
      method.attributes.forEach(pool_, [&](std::string_view name, Bytes body) {
        if (name == "Code") {
          ++bodies;
          valid = valid && readCode(method, body);
        }
        if (options_.isPrivileged && name == "RuntimeVisibleAnnotations") readAnnotations(method, body);
      });
      if (!valid) return false;
      bool needsCode = !method.access.isAbstract() && !method.access.isNative();
      if (bodies != (needsCode ? 1 : 0))
        return fail("Method {} has {} Code attributes, but must have {}", method.name->text(), bodies,
                    needsCode ? 1 : 0);
      method.entry = needsCode                  ? MethodEntry::Undecoded
                     : method.access.isNative() ? MethodEntry::Native
                                                : MethodEntry::Unselectable;
      // The code cache starts with the stub that calls the interpreter.
      method.compiledEntry = reinterpret_cast<const void*>(port::kCodeCacheRange.start);
      method.tableIndex = Method::kNoTableIndex;
    }
    return true;
  }

  bool readSignature(Method& method) {
    std::string_view descriptor = method.descriptor->text();
    if (options_.checkFormat && !isValidMethodDescriptor(descriptor)) {
      return fail("Method \"{}\" has illegal signature \"{}\"", method.name->text(), descriptor);
    }
    if (method.isClassInitializer()) {
      if (type_.majorVersion >= kJava7 && !method.access.isStatic()) return fail("Method <clinit> is not static");
      // The other flags of a class initialiser are ignored (JVMS 4.6).
      method.access.bits = AccessFlags::kStatic;
    }
    int slots = parameterSlots(descriptor) + (method.access.isStatic() ? 0 : 1);
    if (slots > kMaxArgumentSlots)
      return fail("Method {} has more than {} argument slots", method.name->text(), kMaxArgumentSlots);
    method.argumentSlots = slots;
    method.returnType = typeOf(returnDescriptor(descriptor));
    return true;
  }

  bool readCode(Method& method, Bytes body) {
    ByteReader in(body);
    method.maxStack = in.u2();
    method.maxLocals = in.u2();
    uint32_t length = in.u4();
    if (length == 0 || length > UINT16_MAX)
      return fail("Invalid code length {} in method {}", length, method.name->text());
    method.codeLength = length;
    method.codeStart = in.take(length).data();
    Bytes table = in.take(in.u2() * sizeof(ExceptionHandler));
    if (!table.empty()) {
      auto handlers = arena_.makeArray<ExceptionHandler>(table.size() / sizeof(ExceptionHandler));
      ByteReader rows(table);
      for (ExceptionHandler& handler : handlers) handler = {rows.u2(), rows.u2(), rows.u2(), rows.u2()};
      method.handlerStart = handlers.data();
      method.handlerCount = handlers.size();
    }
    return readAttributes(in, method.codeAttributes) &&
           (in.endedExactly() || fail("Code attribute of method {} has the wrong length", method.name->text()));
  }

  void readAnnotations(Method& method, Bytes attribute) {
    forEachAnnotation(pool_, attribute, [&](std::string_view type, ByteReader /*elements*/) {
      method.isHidden |= rowOf(ClassId::Hidden).hasDescriptor(type);
      method.forceInline |= rowOf(ClassId::ForceInline).hasDescriptor(type);
      method.dontInline |= rowOf(ClassId::DontInline).hasDescriptor(type);
      method.changesCurrentThread |= rowOf(ClassId::ChangesCurrentThread).hasDescriptor(type);
      method.isCallerSensitive |= rowOf(ClassId::CallerSensitive).hasDescriptor(type);
      method.isCompiledLambdaForm |= rowOf(ClassId::CompiledLambdaForm).hasDescriptor(type);
      method.isSignaturePolymorphic |= rowOf(ClassId::PolymorphicSignature).hasDescriptor(type);
    });
  }

  ByteReader in_;
  TentativeArena& arena_;
  ParseOptions options_;
  ParsedClass& result_;
  Class& type_;
  ConstantPool& pool_;
  FormatError error_;
};

}  // namespace

std::optional<FormatError> parseClass(Bytes bytes, TentativeArena& arena, SymbolOwner& symbols, ParseOptions options,
                                      ParsedClass& result) {
  result.type.pool.symbols = &symbols;
  return Parser(bytes, arena, options, result).parse();
}

}  // namespace vm
