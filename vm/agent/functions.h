// The VM's side of vitrine/agent.h. An agent calls the VM through a table of functions, a VitrineVm. Each
// *_functions.cpp file, and dictionary.cpp, fills in a part of that table.
#pragma once

#include <atomic>
#include <optional>
#include <string>

#define VITRINE_IS_THE_VM
#include <vitrine/agent.h>

#include "port/sync.h"

namespace vm::agent {

struct CpuSample {
  int64_t busyNanos;
  int64_t totalNanos;
  int64_t processNanos;
};

// Each agent has its own table, so the table's address identifies the agent.
struct Agent : VitrineVm {
  std::string options;  // the agent may keep a pointer to them
  std::atomic<bool> isUnloaded = false;
  port::Mutex cpuLock{port::LockRank::AgentCpuSample};
  std::optional<CpuSample> lastCpuSample VM_GUARDED_BY(cpuLock);

  static Agent& of(const VitrineVm* vm) { return *static_cast<Agent*>(const_cast<VitrineVm*>(vm)); }
};

void addEventFunctions(VitrineVm& table);
void addThreadFunctions(VitrineVm& table);
void addSystemFunctions(VitrineVm& table);
void addDictionaryFunctions(VitrineVm& table);

// Call both of these before the first class is loaded and the first thread starts, so that they miss none.
void startDictionary();
void startThreadList();

// Whether this thread is in a call of an agent's listener.
bool isInListener();

// An array that an agent supplies for the VM to fill. `count` keeps rising past the capacity, which tells the agent how
// large an array it needs.
template <typename T>
class Output {
 public:
  Output(T* elements, size_t capacity, size_t* count) : elements_(elements), capacity_(capacity), count_(count) {
    if (count != nullptr) *count = 0;
  }

  [[nodiscard]] bool isValid() const { return count_ != nullptr && (elements_ != nullptr || capacity_ == 0); }
  [[nodiscard]] bool isFull() const { return *count_ >= capacity_; }
  void add(const T& element) {
    if (!isFull()) elements_[*count_] = element;
    ++*count_;
  }

 private:
  T* elements_;
  size_t capacity_;
  size_t* count_;
};

}  // namespace vm::agent
