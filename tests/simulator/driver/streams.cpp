// Entry points for streams, events, stream capture and graphs.
#include "driver/driver.hpp"

using namespace sim;

namespace {

// The point that a wait for this stream covers, if such a wait is allowed.
Order order_to_wait_for(Driver& d, Stream& stream) {
  if (stream.capture)
    Driver::spoil(*stream.capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a wait for the stream");
  d.forbid_in_capture("a wait for a stream");
  return d.order_of(stream);
}

const Order& order_to_wait_for(Driver& d, const Event& event) {
  if (event.capture) Driver::spoil(*event.capture, CUDA_ERROR_CAPTURED_EVENT, "a wait for a captured event");
  d.forbid_in_capture("a wait for an event");
  if (const CUresult fault = d.contexts[event.device].fault; fault != CUDA_SUCCESS) throw Fault(fault, "");
  return event.order;
}

bool in_progress(const Driver& d, const std::shared_ptr<Capture>& capture) {
  return std::find(d.captures.begin(), d.captures.end(), capture) != d.captures.end();
}

void finish(Driver& d, const std::shared_ptr<Capture>& capture) {
  d.captures.erase(std::find(d.captures.begin(), d.captures.end(), capture));
  for (Stream* stream : capture->streams) {
    stream->capture = nullptr;
    stream->captured_order.clear();
  }
}

}  // namespace

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return api(__func__, [&](Driver& d) {
    require(flags <= CU_STREAM_NON_BLOCKING, "invalid value: unknown stream flags");
    auto made = std::make_shared<Stream>();
    made->device = d.current().device;
    made->id = ++d.last_stream_id;
    made->blocking = flags != CU_STREAM_NON_BLOCKING;
    d.streams.add(stream, made);
  });
}

CUresult cuStreamDestroy(CUstream stream) {
  return api(__func__, Call::gives_back, [&](Driver& d) {
    const std::shared_ptr<Stream> destroyed = d.streams.remove(stream);
    if (const std::shared_ptr<Capture> capture = destroyed->capture) finish(d, capture);
  });
}

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return api(__func__, [&](Driver& d) { out(id) = d.stream_at(stream).id; });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return api(__func__, [&](Driver& d) {
    out(context) = reinterpret_cast<CUcontext>(&d.contexts[d.stream_at(stream).device]);
  });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return api(__func__, [&](Driver& d) { d.queue.wait(order_to_wait_for(d, d.stream_at(stream))); });
}

CUresult cuStreamQuery(CUstream stream) {
  return api(__func__, [&](Driver& d) {
    return d.queue.query(order_to_wait_for(d, d.stream_at(stream))) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
  });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return api(__func__, [&](Driver& d) {
    require(flags == 0, "not supported: external event waits", CUDA_ERROR_NOT_SUPPORTED);
    Stream& waiter = d.stream_at(stream);
    const Event& awaited = *d.events.at(event);
    if (!awaited.capture) {
      if (waiter.capture && awaited.recorded) {
        Driver::spoil(*waiter.capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION,
                      "a dependency on work outside the capture");
      }
      return merge(waiter.order, awaited.order);
    }
    require(in_progress(d, awaited.capture), "the event's capture has ended", CUDA_ERROR_CAPTURED_EVENT);
    if (&waiter == &d.contexts[waiter.device].legacy) {
      Driver::spoil(*awaited.capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
                    "making the legacy stream wait for it");
    }
    if (!waiter.capture) {
      waiter.capture = awaited.capture;
      waiter.capture->streams.push_back(&waiter);
    }
    if (waiter.capture != awaited.capture) {
      Driver::spoil(*waiter.capture, CUDA_ERROR_STREAM_CAPTURE_MERGE, "a dependency on another capture");
    }
    merge(waiter.captured_order, awaited.order);
  });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  return api(__func__, [&](Driver& d) {
    require(function != nullptr, "invalid value: the function is null");
    d.submit(d.stream_at(stream), {"a host function", [=](Footprint*) { function(data); }});
  });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return api(__func__, [&](Driver& d) {
    auto made = std::make_shared<Event>();
    made->device = d.current().device;
    made->timed = (flags & CU_EVENT_DISABLE_TIMING) == 0;
    d.events.add(event, made);
  });
}

CUresult cuEventDestroy(CUevent event) {
  return api(__func__, Call::gives_back, [&](Driver& d) { d.events.remove(event); });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return api(__func__, [&](Driver& d) {
    Event& recorded = *d.events.at(event);
    Stream& in = d.stream_at(stream);
    require(recorded.device == in.device, "wrong device: the event and the stream differ",
            CUDA_ERROR_INVALID_HANDLE);
    recorded.order = in.capture ? in.captured_order : d.order_of(in);
    recorded.capture = in.capture;
    recorded.recorded = true;
  });
}

CUresult cuEventSynchronize(CUevent event) {
  return api(__func__, [&](Driver& d) { d.queue.wait(order_to_wait_for(d, *d.events.at(event))); });
}

CUresult cuEventQuery(CUevent event) {
  return api(__func__, [&](Driver& d) {
    return d.queue.query(order_to_wait_for(d, *d.events.at(event))) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
  });
}

// The simulator is no evidence of time, so none passes.
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return api(__func__, [&](Driver& d) {
    out(milliseconds) = 0;
    Order both;
    for (const Event* event : {d.events.at(start).get(), d.events.at(end).get()}) {
      require(event->timed && event->recorded, "invalid handle: the event holds no time",
              CUDA_ERROR_INVALID_HANDLE);
      merge(both, order_to_wait_for(d, *event));
    }
    return d.queue.query(both) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
  });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return api(__func__, [&](Driver&) { std::swap(out(mode), this_thread().capture_mode); });
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  return api(__func__, [&](Driver& d) {
    Stream& origin = d.stream_at(stream);
    require(&origin != &d.contexts[origin.device].legacy, "the legacy stream cannot be captured",
            CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    require(!origin.capture, "the stream is already capturing", CUDA_ERROR_ILLEGAL_STATE);
    origin.capture =
        std::make_shared<Capture>(Capture{&origin, mode, std::this_thread::get_id(), {&origin}, {}});
    d.captures.push_back(origin.capture);
  });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return api(__func__, [&](Driver& d) {
    const Stream& asked = d.stream_at(stream);
    out(status) = CU_STREAM_CAPTURE_STATUS_NONE;
    if (asked.capture) {
      *status =
          asked.capture->invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    }
    const bool implicit =
        &asked == &d.contexts[asked.device].legacy && d.capture_blocking(asked.device) != nullptr;
    return implicit ? CUDA_ERROR_STREAM_CAPTURE_IMPLICIT : CUDA_SUCCESS;
  });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return api(__func__, [&](Driver& d) {
    Stream& origin = d.stream_at(stream);
    const std::shared_ptr<Capture> capture = origin.capture;
    out(graph) = nullptr;
    require(capture != nullptr, "the stream is not capturing", CUDA_ERROR_ILLEGAL_STATE);
    require(capture->origin == &origin, "the capture began in another stream",
            CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
    require(capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture->thread == std::this_thread::get_id(),
            "the capture began in another thread", CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
    const Order end = origin.captured_order;
    finish(d, capture);
    const auto captured = std::make_shared<Graph>(std::move(capture->graph));
    if (capture->invalidated) return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    for (const Task& task : captured->tasks) {
      require(task.within(end), "a stream that joined the capture never joined back",
              CUDA_ERROR_STREAM_CAPTURE_UNJOINED);
    }
    d.graphs.add(graph, captured);
    return CUDA_SUCCESS;
  });
}

// Nodes can be counted, but have no handles.
CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return api(__func__, [&](Driver& d) {
    require(nodes == nullptr, "not supported: handles of graph nodes", CUDA_ERROR_NOT_SUPPORTED);
    out(count) = d.graphs.at(graph)->tasks.size();
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
  return api(__func__, [&](Driver& d) {
    require(flags == 0, "not supported: instantiation flags", CUDA_ERROR_NOT_SUPPORTED);
    d.current();
    auto made = std::make_shared<ExecutableGraph>();
    made->graph = *d.graphs.at(graph);
    for (const Task& task : made->graph.tasks) made->streams.try_emplace(task.stream, ++d.last_stream_id);
    d.executable_graphs.add(executable, made);
  });
}

// Each captured stream is replayed in a stream of its own, so that a graph's branches can race.
CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return api(__func__, [&](Driver& d) {
    ExecutableGraph& replay = *d.executable_graphs.at(executable);
    Stream& in = d.stream_at(stream);
    if (in.capture) Driver::spoil(*in.capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "launching a graph");
    Order start = d.order_of(in);
    merge(start, replay.last_launch);
    const uint64_t base = d.queue.last_number();
    for (const Task& task : replay.graph.tasks) {
      Order order = start;
      for (const auto& [captured, number] : task.after) order[replay.streams.at(captured)] = base + number;
      d.queue.submit(task.work, task.device, replay.streams.at(task.stream), order);
      merge(in.order, order);
    }
    d.submit(in, {"the end of a graph", [](Footprint*) {}});
    replay.last_launch = in.order;
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return api(__func__, Call::gives_back, [&](Driver& d) { d.graphs.remove(graph); });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return api(__func__, Call::gives_back, [&](Driver& d) { d.executable_graphs.remove(executable); });
}
