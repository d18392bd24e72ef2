// Stream work runs as late as it legally can, so a missing wait gives a wrong answer every time.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <optional>

namespace stand_in {

struct Context;

struct Work {
  const char* name;
  std::function<void()> run;  // A `Failure` from it becomes the context's fault.
  bool runs_after_fault = false;
};

struct Stream {
  Context* context;
  unsigned flags;
  std::deque<Work> queue = {};
};

// One recording of an event.
struct Mark {
  Stream* stream;
  std::optional<std::chrono::steady_clock::time_point> reached = {};
};

struct Event {
  bool timed;
  std::shared_ptr<Mark> latest = {};
};

// Runs `work` now, outside any stream.
void perform(Context& context, const Work& work);

// Work for the null stream runs at once, after that of every blocking stream.
void submit(Context& context, Stream* stream, Work work);

void finish_all(Context& context);

}  // namespace stand_in
