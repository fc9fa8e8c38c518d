// The attributes that classes, fields and methods have in common.
#pragma once

#include "vm/classfile/attribute_rules.h"
#include "vm/jvmti/results.h"
#include "vm/model/class.h"

namespace vm::jvmti {

// `file` is the class whose pool the attributes use. An agent passes null for a result that it does not want.
inline void giveSignatures(std::string_view descriptor, Attributes attributes, const Class& file, char** signature,
                           char** generic) {
  if (signature != nullptr) *signature = copyString(descriptor);
  if (generic == nullptr) return;
  const std::optional<Bytes> body =
      isCheckedAttribute("Signature", file.majorVersion) ? attributes.find(file.pool, "Signature") : std::nullopt;
  *generic = body ? copyString(file.pool.text(readU2(body->data()))) : nullptr;
}

inline bool isSynthetic(AccessFlags access, Attributes attributes, const ConstantPool& pool) {
  return access.hasAny(AccessFlags::kSynthetic) || attributes.find(pool, "Synthetic");
}

}  // namespace vm::jvmti
