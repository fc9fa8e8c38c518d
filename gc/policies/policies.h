// The collectors that -Xgcpolicy can name. To add one, write its file and add a row to the table in create_heap.cpp.
#pragma once

#include <memory>

#include "gc/barrier.h"
#include "gc/heap.h"

namespace gc {

std::unique_ptr<Heap> createGencon(const Settings& settings, Client& client);
std::unique_ptr<Heap> createOptThruput(const Settings& settings, Client& client);
std::unique_ptr<Heap> createNoGc(const Settings& settings, Client& client);
std::unique_ptr<Heap> createSemispace(const Settings& settings, Client& client);
std::unique_ptr<Heap> createImmix(const Settings& settings, Client& client);
std::unique_ptr<Heap> createRefCount(const Settings& settings, Client& client);
std::unique_ptr<Heap> createCounting(const Settings& settings, Client& client);

// Gencon under other barriers, which must mark every card that kCardBarriers would.
std::unique_ptr<Heap> createGenconWith(const Barriers& barriers, const Settings& settings, Client& client);

// The addresses that gencon takes from the top of the heap's range for a nursery, and keeps free for a scavenge that
// overflows.
size_t genconOverheadBytes(size_t maxNurseryBytes);

}  // namespace gc
