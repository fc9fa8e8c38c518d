// Functions of java.lang.Math that the C library computes slowly. Each needs a processor with fused multiply-add, and
// is within 0.55 ulps of the exact result. quick_math.cpp has the method.
#pragma once

namespace vm::quick_math {

// These three return NaN where they do not apply: for a huge angle, and for a sine or cosine that is nearly zero.
double sine(double angle);
double cosine(double angle);
double tangent(double angle);

double hyperbolicTangent(double value);
double cubeRoot(double value);

}  // namespace vm::quick_math
