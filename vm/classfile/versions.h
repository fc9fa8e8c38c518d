// The major class-file version of each Java release that changed a rule which the VM applies (JVMS 4.1).
#pragma once

namespace vm {

constexpr int kJava1Point3 = 47;
constexpr int kJava5 = 49;
constexpr int kJava6 = 50;
constexpr int kJava7 = 51;
constexpr int kJava8 = 52;
constexpr int kJava9 = 53;
constexpr int kJava11 = 55;
constexpr int kJava17 = 61;

}  // namespace vm
