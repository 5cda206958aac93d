#include "sim/model/submit.hpp"

#include "sim/model/capture.hpp"
#include "sim/model/executable.hpp"
#include "sim/model/faults.hpp"
#include "sim/model/perform.hpp"

namespace cudaload::sim::model {
namespace {

// The legacy stream and the blocking streams of its context wait for each other.
Marks implied(const State& state, const Stream& stream) {
  Context& context = *stream.context;
  Marks marks = stream.is_legacy ? unsettled(state, context.since_legacy) : Marks{};
  if (!stream.is_legacy && stream.is_blocking() && context.legacy_stream)
    marks.push_back(context.legacy_stream->last);
  if (!state.order.is_settled(context.barrier.ticket)) marks.push_back(context.barrier);
  return marks;
}

// A copy on the legacy stream between the memories of two contexts comes after all earlier work of
// those, and before all later work.
std::set<Context*> contexts_held_up(const Stream& stream, const Work& work) {
  const auto* copy = std::get_if<Copy>(&work);
  if (copy == nullptr || !stream.is_legacy) return {};
  const auto owner = [](const Ref<Block>& block) -> Context* {
    if (!block || !block->only_on_device()) return nullptr;
    return block->context ? block->context.get() : block->device->primary.get();
  };
  Context* const to = owner(copy->to.block);
  Context* const from = owner(copy->from.block);
  if (to == nullptr || from == nullptr || to == from) return {};
  return {to, from};
}

// An event is read and written as the work is submitted, not as it runs.
void add(Batch& batch, Mark& last, Marks others, Origin origin, Work work) {
  if (const auto* wait = std::get_if<Wait>(&work)) others.push_back(wait->event->mark);
  const auto* record = std::get_if<Record>(&work);
  const Record recorded = record != nullptr ? *record : Record{};
  batch.add(last, others, std::move(origin), std::move(work));
  if (!recorded.event) return;
  recorded.event->mark = last;
  recorded.event->time = recorded.time;
  recorded.event->capture.reset();
}

// A driver does not check a graph's work again, so what the graph has outlived fails on the device.
Work prepared(Call& call, const Stream& stream, const Step& step) {
  Work work = step.is_enabled && !std::holds_alternative<Child>(step.work) ? step.work : Nothing{};
  try {
    prepare(call, work);
    return work;
  } catch (const Failure&) {
    poison(*stream.device, CUDA_ERROR_ILLEGAL_ADDRESS);
    return Nothing{};
  }
}

// The graph lies between two empty pieces of the stream's work, and after its own last launch.
void replay(Call& call, Batch& batch, const Ref<Stream>& stream, Marks others, Executable& graph) {
  others.push_back(graph.last);
  batch.add(stream->last, others, {call.site.name, stream}, Nothing{});
  Marks done;
  done.reserve(graph.steps.size());
  for (const Step& step : graph.steps) {
    Marks after;
    for (const std::size_t earlier : step.after) after.push_back(done[earlier]);
    if (after.empty()) after.push_back(stream->last);
    Mark& branch = graph.branches[step.branch];
    add(batch, branch, std::move(after), {call.site.name, stream, step.node},
        prepared(call, *stream, step));
    done.push_back(branch);
  }
  batch.add(stream->last, graph.branches, {call.site.name, stream}, Nothing{graph.user_objects});
  graph.last = stream->last;
}

}  // namespace

Mark submit(Call& call, const Ref<Stream>& stream, Work work) {
  if (capture(call, stream, work)) return {};
  prepare(call, work);
  Batch batch(call);
  Marks others = implied(call.state, *stream);
  const std::set<Context*> held_up = contexts_held_up(*stream, work);
  for (Mark& mark : pending_in(call.state, held_up)) others.push_back(std::move(mark));
  if (const auto* launch = std::get_if<Replay>(&work)) {
    replay(call, batch, stream, std::move(others), *launch->graph);
  } else {
    add(batch, stream->last, std::move(others), {call.site.name, stream}, std::move(work));
  }
  Context& context = *stream->context;
  const Track track = stream->last.ticket.track;
  context.unsettled[track] = stream->last;
  for (Context* each : held_up) each->barrier = each->unsettled[track] = stream->last;
  if (stream->is_legacy) {
    context.since_legacy.clear();
  } else if (stream->is_blocking()) {
    context.since_legacy[track] = stream->last;
  }
  return stream->last;
}

void submit_and_wait(Call& call, const Ref<Stream>& stream, Work work) {
  forbid_in_capture(call, *stream);
  finish(call, *stream->context, {submit(call, stream, std::move(work))});
}

Marks ahead_of(const State& state, const Stream& stream) {
  Marks marks = implied(state, stream);
  marks.push_back(stream.last);
  return marks;
}

}  // namespace cudaload::sim::model
