// Writes the numbers and strings of which a recording is made.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace vm::recorder {

// Seven bits to a byte, lowest first, with the top bit set if more follow. A ninth byte has eight bits.
void putNumber(std::string& out, uint64_t number);
void putBigEndian(std::string& out, uint64_t number, size_t bytes);

void putNullString(std::string& out);
void putString(std::string& out, std::string_view utf8);  // standard or modified

// Every event starts with its size, which includes the bytes of the size itself.
size_t bytesOfSize(size_t bodyBytes);
void putEvent(std::string& out, std::string_view body);

}  // namespace vm::recorder
