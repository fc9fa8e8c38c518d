// The log of -Xlog, in the form of HotSpot's unified logging. Each line has a level and a set of tags, such as
// "gc,heap". An output takes the lines that its selection names, and puts its decorations in front of them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "options/values.h"
#include "port/problem.h"

namespace vm::logging {

enum class Level : uint8_t { Trace, Debug, Info, Warning, Error, Off };

// Whether any output takes such lines.
bool isOn(std::string_view tags, Level level = Level::Info);
// Each line of the text gets its own decorations.
void write(std::string_view tags, Level level, std::string_view text);

// The four parts of -Xlog:WHAT:OUTPUT:DECORATORS:OPTIONS. An empty part has its default.
struct Request {
  std::string what;
  std::string output;
  std::string decorators;
  std::string options;
};

// Applies -Xlog and the options that stand for it. Call it before the heap is created and any class is loaded.
Problem start(const options::Values& values);

// These change the log of a running VM.
Problem configure(const Request& request);
void disableAll();
void rotateFiles();
std::string describeOutputs();

// What -verbose, the management beans and JVMTI turn on and off, on standard output.
enum class Subject : uint8_t { Collections, Classes, Natives };
bool isVerbose(Subject subject);
void setVerbose(Subject subject, bool isOn);

// Whether the options ask for helpText().
bool isHelpRequested(const options::Values& values);
std::string helpText();
// The manual's table of what is logged.
std::string sourcesTable();

}  // namespace vm::logging
