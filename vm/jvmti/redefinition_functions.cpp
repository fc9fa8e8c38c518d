// RedefineClasses and RetransformClasses. Both pass each class file through the agents' transformers, and differ only
// in where the file comes from.
#include "port/file.h"
#include "vm/jvmti/class_file_hook.h"
#include "vm/jvmti/entry.h"
#include "vm/logging/logging.h"
#include "vm/redefinition/redefinition.h"
#include "vm/runtime/process.h"

namespace vm::jvmti {
namespace {

jvmtiError errorFor(Refusal::Kind kind) {
  using enum Refusal::Kind;
  // clang-format off
  switch (kind) {
    case Unmodifiable: return JVMTI_ERROR_UNMODIFIABLE_CLASS;
    case Malformed: return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    case UnsupportedVersion: return JVMTI_ERROR_UNSUPPORTED_VERSION;
    case OtherName: return JVMTI_ERROR_NAMES_DONT_MATCH;
    case HierarchyChanged: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED;
    case ClassModifiersChanged: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED;
    case ClassAttributeChanged: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED;
    case FieldsChanged: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED;
    case MethodModifiersChanged: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED;
    case MethodAdded: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED;
    case MethodRemoved: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED;
    case Unverifiable: return JVMTI_ERROR_FAILS_VERIFICATION;
    case CannotLink: return JVMTI_ERROR_INVALID_CLASS;
    default: return JVMTI_ERROR_OUT_OF_MEMORY;
  }
  // clang-format on
}

jvmtiError addRequest(std::vector<Redefinition>& requests, jclass reference, Bytes classFile) {
  Class* type = classOf(reference);
  if (type == nullptr) return JVMTI_ERROR_INVALID_CLASS;
  if (!isModifiable(*type)) return JVMTI_ERROR_UNMODIFIABLE_CLASS;
  entry::keepLoaded(*type);
  requests.push_back({type, classFile});
  return JVMTI_ERROR_NONE;
}

// This is a copy, because a transformer may itself redefine the class, and so free the version that has the file.
std::vector<uint8_t> inputOfRetransformation(const Class& type) {
  if (std::optional<std::vector<uint8_t>> kept = retransformationInputOf(type)) return std::move(*kept);
  const Bytes newest = type.newestVersion().classFile();
  return {newest.begin(), newest.end()};
}

jvmtiError transformAndRedefine(Thread& thread, std::vector<Redefinition>& requests, Change change) {
  const RedefinitionTurn turn(thread, requests);
  std::vector<std::vector<uint8_t>> inputs(requests.size());
  std::vector<tool_events::Transformation> transformations(requests.size());
  for (size_t i = 0; i < requests.size(); ++i) {
    Redefinition& request = requests[i];
    if (change == Change::Retransformation) request.classFile = inputs[i] = inputOfRetransformation(*request.type);
    transformations[i] = transformAgain(thread, *request.type, request.classFile, change);
    if (transformations[i].result) request.classFile = *transformations[i].result;
  }
  if (const MaybeRefusal refusal = redefineClasses(thread, requests)) {
    // JVMTI can pass on only a code.
    logging::write("redefine,class", logging::Level::Info, refusal->cause);
    return errorFor(refusal->kind);
  }
  for (size_t i = 0; i < requests.size(); ++i) noteTransformed(thread, *requests[i].type, transformations[i]);
  return JVMTI_ERROR_NONE;
}

jvmtiError redefine(Call& call, jint count, NotNull<const jvmtiClassDefinition*> definitions) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Redefinition> requests;
  for (const jvmtiClassDefinition& each : std::span(definitions.pointer, count)) {
    JVMTI_TRY(addRequest(requests, each.klass, Bytes(each.class_bytes, std::max(each.class_byte_count, 0))));
    if (each.class_byte_count <= 0) return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    if (each.class_bytes == nullptr) return JVMTI_ERROR_NULL_POINTER;
  }
  return transformAndRedefine(call.thread, requests, Change::Redefinition);
}

jvmtiError retransform(Call& call, jint count, NotNull<const jclass*> classes) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Redefinition> requests;
  for (jclass each : std::span(classes.pointer, count)) JVMTI_TRY(addRequest(requests, each, {}));
  return transformAndRedefine(call.thread, requests, Change::Retransformation);
}

jvmtiError isModifiableClass(Call& /*call*/, Class& type, jboolean& result) {
  result = isModifiable(type) ? JNI_TRUE : JNI_FALSE;
  return JVMTI_ERROR_NONE;
}

jvmtiError isMethodObsolete(Call& /*call*/, Method& body, jboolean& result) {
  result = body.isObsolete ? JNI_TRUE : JNI_FALSE;
  return JVMTI_ERROR_NONE;
}

}  // namespace

void addRedefinitionFunctions(Registry& registry) {
  using enum Capability;
  for (const Capability capability : {RedefineClasses, RedefineAnyClass, RetransformClasses, RetransformAnyClass})
    registry.offer(capability);
  JVMTI_ENTRY(registry, RedefineClasses, redefine, kLive, RedefineClasses);
  JVMTI_ENTRY(registry, RetransformClasses, retransform, kLive, RetransformClasses);
  JVMTI_ENTRY(registry, IsModifiableClass, isModifiableClass, kStartOrLive);
  JVMTI_ENTRY(registry, IsMethodObsolete, isMethodObsolete, kStartOrLive);
}

}  // namespace vm::jvmti
