// The VM's side of vitrine/agent.h. Each file fills in its part of an agent's table.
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

// Both from before the first class and thread.
void startDictionary();
void startThreadList();

// Whether this thread is in a call of an agent's listener.
bool isInListener();

// An array that an agent gives to be filled.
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
