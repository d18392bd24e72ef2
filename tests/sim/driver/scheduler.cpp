// Runs a grid one block at a time, with a fiber for each thread. A warp runs all the way to a
// barrier before the next warp starts, which is the worst case for a kernel that lacks one.
#include "scheduler.h"

#include <sys/mman.h>

#include <cstring>
#include <utility>

#include "context.h"
#include "fault.h"
#include "fiber.h"
#include "order.h"

namespace stand_in {

Position position;

namespace {

constexpr size_t kStackSize = 128 << 10;
constexpr size_t kStackGuardSize = 64 << 10;

// A block that sleeps this often without passing a barrier is waiting for what cannot happen.
constexpr unsigned kMaxNaps = 100'000;

struct alignas(64) Thread {
  Fiber fiber;
  Thread* successor;  // Who runs when this thread next waits; null for the scheduler.
  Word offer, reply;
  WarpOp op;
  unsigned mask, source_lane;
  Dim3 index;
};

// Sets of lanes, as bit masks. Between turns each lane is in just one.
struct Lanes {
  unsigned ready, at_warp_call, at_barrier, asleep, finished;
};

// The driver's lock lets one grid run at a time.
const Grid* grid;
Thread threads[kMaxBlockThreads];
char* stacks[kMaxBlockThreads];
Lanes warps[kMaxBlockThreads / kWarpSize];
unsigned thread_count, warp_count, barrier_votes;
Thread* running;
Fiber scheduler;

unsigned number_of(const Thread* thread) { return thread - threads; }
unsigned bit(unsigned lane) { return 1u << lane; }
unsigned lowest(unsigned lanes) { return __builtin_ctz(lanes); }

template <class Visit>
void for_each_lane(unsigned lanes, Visit visit) {
  for (; lanes; lanes &= lanes - 1) visit(lowest(lanes));
}

Dim3 unflatten(Word index, Dim3 size) {
  return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
          static_cast<unsigned>(index / size.x / size.y)};
}

Word resume(Fiber& from, Thread& thread) {
  running = &thread;
  position.thread = thread.index;
  return switch_fiber(&from, &thread.fiber, thread.reply);
}

// Files the running thread under `state` and goes straight on to the next lane. Callers end with
// this call, so that the thread later resumes directly in its kernel.
inline Word wait(unsigned Lanes::* state) {
  Thread& self = *running;
  warps[number_of(&self) / kWarpSize].*state |= bit(number_of(&self) % kWarpSize);
  return self.successor ? resume(self.fiber, *self.successor)
                        : switch_fiber(&self.fiber, &scheduler, 0);
}

void thread_main() {
  grid->kernel->call(grid->kernel->entry, grid->arguments);
  wait(&Lanes::finished);
}

// A lane whose source lies outside its group of `width` keeps its own value.
unsigned shuffle_source(WarpOp op, unsigned lane, unsigned selector, unsigned width) {
  const unsigned first = lane & -width, last = first + width - 1, step = selector % kWarpSize;
  switch (op) {
    case WarpOp::kUp:
      return lane >= first + step ? lane - step : lane;
    case WarpOp::kDown:
      return lane + step <= last ? lane + step : lane;
    case WarpOp::kXor:
      return (lane ^ step) <= last ? lane ^ step : lane;
    default:
      return first | (selector & (width - 1));
  }
}

template <class Predicate>
unsigned lanes_where(const Thread* warp, unsigned among, Predicate holds) {
  unsigned lanes = 0;
  for_each_lane(among, [&](unsigned lane) { lanes |= unsigned{holds(warp[lane])} << lane; });
  return lanes;
}

void answer(Thread* warp, unsigned group) {
  const auto reply = [&](auto to) {
    for_each_lane(group, [&](unsigned lane) { warp[lane].reply = to(warp[lane]); });
  };
  const auto offering = [&](Word value) {
    return lanes_where(warp, group, [&](const Thread& other) { return other.offer == value; });
  };
  switch (warp[lowest(group)].op) {
    case WarpOp::kSync:
      return;
    case WarpOp::kActive:
      return reply([&](const Thread&) { return group; });
    case WarpOp::kBallot:
      return reply([ayes = offering(true)](const Thread&) { return ayes; });
    case WarpOp::kMatch:
      return reply([&](const Thread& self) { return offering(self.offer); });
    default:  // What a shuffle reads from an absent lane is undefined, so it is poison.
      return reply([&](const Thread& self) {
        return group & bit(self.source_lane) ? warp[self.source_lane].offer : ~Word{0};
      });
  }
}

// Answers each warp call that all the unfinished lanes of its mask have reached.
void complete_warp_calls(Thread* warp, Lanes& lanes) {
  for (unsigned waiting = lanes.at_warp_call; waiting;) {
    const Thread& leader = warp[lowest(waiting)];
    const unsigned group = lanes_where(warp, waiting, [&](const Thread& other) {
      return other.op == leader.op && other.mask == leader.mask;
    });
    waiting &= ~group;
    if (leader.op != WarpOp::kActive && group != (leader.mask & ~lanes.finished)) continue;
    answer(warp, group);
    lanes.at_warp_call &= ~group;
    lanes.ready |= group;
  }
}

// Chains the `ready` lanes through `successor`, and returns the first.
Thread* line_up(Thread* warp, unsigned ready) {
  Thread* first = nullptr;
  Thread** link = &first;
  Turns(kWarpSize).for_each([&](unsigned lane) {
    if (!(ready & bit(lane))) return;
    *link = &warp[lane];
    link = &warp[lane].successor;
  });
  *link = nullptr;
  return first;
}

void run_warp(unsigned number) {
  Thread* warp = &threads[number * kWarpSize];
  Lanes& lanes = warps[number];
  Thread* first = nullptr;
  for (unsigned lined_up = 0; lanes.ready;) {
    if (lanes.ready != lined_up) first = line_up(warp, lined_up = lanes.ready);
    lanes.ready = 0;
    resume(scheduler, *first);
    complete_warp_calls(warp, lanes);
  }
}

const Thread* first_in(unsigned Lanes::* state) {
  for (unsigned warp = 0; warp < warp_count; ++warp) {
    if (warps[warp].*state) return &threads[warp * kWarpSize + lowest(warps[warp].*state)];
  }
  return nullptr;
}

void wake(unsigned Lanes::* state) {
  for (unsigned warp = 0; warp < warp_count; ++warp) {
    warps[warp].ready = std::exchange(warps[warp].*state, 0);
  }
}

[[noreturn]] void hang(const Thread& thread, const char* reason) {
  position.thread = thread.index;
  fault(CUDA_ERROR_LAUNCH_TIMEOUT, reason);
}

void pass_barrier(const Thread& waiter) {
  unsigned arrived = 0;
  for (unsigned warp = 0; warp < warp_count; ++warp) {
    arrived += __builtin_popcount(warps[warp].at_barrier);
  }
  if (arrived != thread_count) hang(waiter, "barrier that part of the block returned before");
  for (unsigned thread = 0; thread < thread_count; ++thread) threads[thread].reply = barrier_votes;
  barrier_votes = 0;
  wake(&Lanes::at_barrier);
}

void start_block() {
  const Image& image = *grid->image;
  std::memset(image.shared_begin, kPoison, image.shared_end - image.shared_begin);
  barrier_votes = 0;
  for (unsigned thread = 0; thread < thread_count; ++thread) {
    // Staggered, or the tops of all the stacks would compete for the same cache sets.
    const size_t stagger = thread % 64 * 320;
    start_fiber(threads[thread].fiber, stacks[thread], kStackSize - stagger, thread_main);
  }
  for (unsigned warp = 0; warp < warp_count; ++warp) {
    const unsigned present =
        ~0u >> (kWarpSize - std::min(kWarpSize, thread_count - warp * kWarpSize));
    warps[warp] = {present, 0, 0, 0, ~present};
  }
}

void run_block(Word number) {
  position.block = unflatten(number, grid->size);
  start_block();
  for (unsigned naps = 0;;) {
    Turns(warp_count).for_each(run_warp);
    if (const Thread* sleeper = first_in(&Lanes::asleep)) {
      if (++naps == kMaxNaps) hang(*sleeper, "wait that can never end");
      wake(&Lanes::asleep);
    } else if (const Thread* caller = first_in(&Lanes::at_warp_call)) {
      hang(*caller, "warp call that part of its mask never joined");
    } else if (const Thread* waiter = first_in(&Lanes::at_barrier)) {
      pass_barrier(*waiter);
      naps = 0;
    } else {
      return;
    }
  }
}

char* allocate_stack() {
  void* pages = mmap(nullptr, kStackGuardSize + kStackSize, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  require(pages != MAP_FAILED && mprotect(pages, kStackGuardSize, PROT_NONE) == 0,
          CUDA_ERROR_OUT_OF_MEMORY, "the host has no room for a stack");
  return static_cast<char*>(pages) + kStackGuardSize;
}

}  // namespace

Word warp_call(WarpOp op, unsigned mask, Word value, unsigned selector, unsigned width) {
  Thread& self = *running;
  const unsigned lane = number_of(&self) % kWarpSize;
  if (!(mask & bit(lane))) fault(CUDA_ERROR_ILLEGAL_INSTRUCTION, "lane missing from its own mask");
  self.op = op;
  self.mask = mask;
  self.offer = value;
  self.source_lane = shuffle_source(op, lane, selector, width) % kWarpSize;
  return wait(&Lanes::at_warp_call);
}

Word barrier(bool vote) {
  barrier_votes += vote;
  return wait(&Lanes::at_barrier);
}

Word sleep() { return wait(&Lanes::asleep); }

// Leaps ahead, so that a kernel that spins on the clock ends at once.
long long clock() {
  static long long cycles = 0;
  return cycles += 1 << 20;
}

void run_grid(const Grid& launched) {
  grid = &launched;
  position.grid_size = grid->size;
  position.block_size = grid->block_size;
  thread_count = volume(grid->block_size);
  warp_count = (thread_count + kWarpSize - 1) / kWarpSize;
  for (unsigned thread = 0; thread < thread_count; ++thread) {
    if (!stacks[thread]) stacks[thread] = allocate_stack();
    threads[thread].index = unflatten(thread, grid->block_size);
  }
  try {
    catch_faults([] { Turns(volume(grid->size)).for_each(run_block); });
  } catch (Failure& failure) {
    failure.reason += ", in block " + std::to_string(position.block.x) + ", thread " +
                      std::to_string(position.thread.x);
    throw;
  }
}

}  // namespace stand_in
