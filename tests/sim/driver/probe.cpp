#include "probe.h"

#include "copy.h"
#include "entry.h"
#include "order.h"

namespace stand_in {
namespace {

bool may_wait(std::string_view call) {
  const auto has = [&](const char* part) { return call.find(part) != call.npos; };
  return has("Synchronize") ||
         (!has("Async") && (has("cuMemAlloc") || has("cuMemFree") || has("cuMemcpy")));
}

uint64_t count_live() {
  uint64_t live = page_locked_count();
  for (const Context& context : contexts) {
    live += context.references + context.heap.unfreed_count() + context.pools.size() +
            context.streams.size() + context.events.size() + context.modules.size() +
            context.graphs.size();
  }
  return live;
}

}  // namespace

void Probe::see_call(std::string_view name) {
  if (!name.starts_with("cu") || name.starts_with("cuGetError")) return;
  ++census.calls;
  census.waits += may_wait(name);
  if (countdown && name.starts_with(doomed_prefix) && --countdown == 0) throw Failure{doom};
}

STAND_IN_API serrate_stand_in_census(Census* census) {
  return enter<Needs::kNothing>(__func__, [&] {
    *census = probe.census;
    census->live = count_live();
  });
}

// Counts from 1, and 0 plans none. Says in `unspent` what was left of the last countdown.
STAND_IN_API serrate_stand_in_fail(const char* prefix, uint64_t nth, CUresult code,
                                   uint64_t* unspent) {
  return enter<Needs::kNothing>(__func__, [&] {
    *unspent = probe.countdown;
    probe.countdown = nth, probe.doomed_prefix = prefix, probe.doom = code;
  });
}

STAND_IN_API serrate_stand_in_limit_memory(size_t bytes) {
  return enter<Needs::kNothing>(__func__, [&] { probe.memory_limit = bytes; });
}

// Takes a value of SERRATE_SIM_ORDER.
STAND_IN_API serrate_stand_in_order(const char* name) {
  return enter(__func__, [&] { choose_order(name); });
}

STAND_IN_API serrate_stand_in_pretend(int key, int value) {
  return enter<Needs::kNothing>(__func__, [&] { probe.pretended[key] = value; });
}

}  // namespace stand_in
