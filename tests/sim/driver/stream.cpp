// Streams and events.
#include "stream.h"

#include "entry.h"

namespace stand_in {
namespace {

constexpr unsigned kStreamNonBlocking = 1;
constexpr unsigned kEventDisableTiming = 2;

// A real queue is finite too. The bound keeps deferred frees from piling up.
constexpr size_t kQueueDepth = 1024;

void step(Stream& stream) {
  const Work work = std::move(stream.queue.front());
  stream.queue.pop_front();
  perform(*stream.context, work);
}

void finish(Stream& stream) {
  while (!stream.queue.empty()) step(stream);
}

void finish_blocking(Context& context) {
  context.streams.for_each([](Stream& stream) {
    if (!(stream.flags & kStreamNonBlocking)) finish(stream);
  });
}

void reach(const std::shared_ptr<Mark>& mark) {
  while (mark && !mark->reached) step(*mark->stream);
}

// What every synchronizing call does once its wait is over.
void conclude_wait(Context& context) {
  context.for_each_pool([](Pool& pool) { pool.trim_to(pool.release_threshold); });
  context.raise_fault();
}

// A poll runs one piece of work and says "not ready", so a polling loop goes round and then ends.
void poll(Stream& stream) {
  step(stream);
  throw Failure{CUDA_ERROR_NOT_READY};
}

Event& find_event(Event* handle) { return *owner_of(handle, &Context::events).events.at(handle); }

}  // namespace

void perform(Context& context, const Work& work) {
  if (context.fault && !work.runs_after_fault) return;
  try {
    work.run();
  } catch (const Failure& failure) {
    if (!context.fault) context.fault = report(work.name, failure);
  }
}

void submit(Context& context, Stream* stream, Work work) {
  if (!stream) {
    finish_blocking(context);
    perform(context, work);
    context.raise_fault();
    return;
  }
  context.streams.at(stream)->queue.push_back(std::move(work));
  if (stream->queue.size() > kQueueDepth) step(*stream);
}

void finish_all(Context& context) { context.streams.for_each(finish); }

STAND_IN_API cuCtxSynchronize() {
  return enter(__func__, [&](Context& context) {
    finish_all(context);
    conclude_wait(context);
  });
}

STAND_IN_API cuStreamCreate(Stream** stream, unsigned flags) {
  return enter(__func__,
               [&](Context& context) { *stream = context.streams.add({&context, flags}); });
}

STAND_IN_API cuStreamCreateWithPriority(Stream** stream, unsigned flags, int) {
  return enter(__func__,
               [&](Context& context) { *stream = context.streams.add({&context, flags}); });
}

STAND_IN_API cuStreamGetFlags(Stream* stream, unsigned* flags) {
  return enter(__func__, [&](Context& context) { *flags = context.streams.at(stream)->flags; });
}

STAND_IN_API cuStreamDestroy_v2(Stream* stream) {
  return enter(__func__, [&] {
    Context& context = owner_of(stream, &Context::streams);
    finish(*stream);
    context.streams.remove(stream);
  });
}

STAND_IN_API cuStreamSynchronize(Stream* stream) {
  return enter(__func__, [&](Context& context) {
    stream ? finish(*context.streams.at(stream)) : finish_blocking(context);
    conclude_wait(context);
  });
}

STAND_IN_API cuStreamQuery(Stream* stream) {
  return enter(__func__, [&](Context& context) {
    if (!stream) return finish_blocking(context);
    if (!context.streams.at(stream)->queue.empty()) poll(*stream);
  });
}

STAND_IN_API cuStreamWaitEvent(Stream* stream, Event* event, unsigned) {
  return enter(__func__, [&](Context& context) {
    submit(context, stream, {"event wait", [mark = find_event(event).latest] { reach(mark); }});
  });
}

STAND_IN_API cuEventCreate(Event** event, unsigned flags) {
  return enter(__func__, [&](Context& context) {
    *event = context.events.add({!(flags & kEventDisableTiming)});
  });
}

STAND_IN_API cuEventDestroy_v2(Event* event) {
  return enter(__func__, [&] { owner_of(event, &Context::events).events.remove(event); });
}

STAND_IN_API cuEventRecord(Event* handle, Stream* stream) {
  return enter(__func__, [&](Context& context) {
    Event& event = *context.events.at(handle);
    const auto mark = std::make_shared<Mark>(Mark{stream});
    const auto stamp = [mark] { mark->reached = std::chrono::steady_clock::now(); };
    submit(context, stream, {.name = "event", .run = stamp, .runs_after_fault = true});
    event.latest = mark;
  });
}

STAND_IN_API cuEventSynchronize(Event* event) {
  return enter(__func__, [&] {
    Context& context = owner_of(event, &Context::events);
    reach(event->latest);
    conclude_wait(context);
  });
}

STAND_IN_API cuEventQuery(Event* event) {
  return enter(__func__, [&] {
    owner_of(event, &Context::events).raise_fault();
    if (event->latest && !event->latest->reached) poll(*event->latest->stream);
  });
}

STAND_IN_API cuEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  return enter(__func__, [&] {
    const auto time_of = [](const Event& event) {
      require(event.timed && event.latest, CUDA_ERROR_INVALID_HANDLE,
              "the event is untimed, or was never recorded");
      require(event.latest->reached.has_value(), CUDA_ERROR_NOT_READY);
      return *event.latest->reached;
    };
    const auto elapsed = time_of(find_event(end)) - time_of(find_event(start));
    *milliseconds = std::chrono::duration<float, std::milli>(elapsed).count();
  });
}

}  // namespace stand_in
