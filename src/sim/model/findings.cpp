#include "sim/model/findings.hpp"

#include <cstdio>

#include "catalogs/results.hpp"
#include "support/strings.hpp"

namespace cudaload::sim::model {
namespace {

constexpr std::size_t max_findings = 10'000;

}  // namespace

std::string describe(const Object& object) {
  constexpr std::array kinds{
      "device",   "pool",        "global", "managed", "pinned", "registered",
      "constant", "kernel heap", "array",  "graph",   "mapped"};  // As in Memory.
  std::string what = compose("{} {}", noun(object.type), object.id);
  if (object.type == Type::function) {
    what = compose("kernel {}", support::quoted(static_cast<const Function&>(object).name));
  } else if (object.type == Type::memory) {
    const auto& block = static_cast<const Block&>(object);
    what = compose("the {} bytes of {} memory at {:#x}", block.size,
                   kinds.at(static_cast<std::size_t>(block.kind)), block.address);
    if (!block.name.empty()) what += compose(" for {}", support::quoted(block.name));
  }
  return compose("{} (device {}, from {})", what, object.device->ordinal, object.made_by);
}

std::string name_of(const Stream& stream) {
  if (!stream.is_default) return compose("stream {}", stream.id);
  return compose("{} default stream of device {}", stream.is_legacy ? "the legacy" : "a thread's",
                 stream.device->ordinal);
}

const char* noun(Type type) {
  constexpr std::array nouns{"context",
                             "stream",
                             "event",
                             "allocation",
                             "memory pool",
                             "module",
                             "kernel",
                             "library",
                             "library kernel",
                             "linker",
                             "texture or surface object",
                             "graph",
                             "graph node",
                             "executable graph",
                             "reservation of addresses",
                             "handle to memory",
                             "user object",
                             "mipmapped array"};
  return nouns.at(static_cast<std::size_t>(type));
}

std::string result_name(int code) {
  return catalogs::result_name(code) != nullptr ? catalogs::result_name(code)
                                                : std::to_string(code);
}

Finding make_finding(cudaload_sim_kind kind, const char* call, std::string_view message) {
  return {kind, call, support::printable(compose("{}: {}", call, message))};
}

void print(const Finding& finding) {
  std::fprintf(stderr, "cudaload sim: %s\n", finding.message.c_str());
}

void record(State& state, Finding finding) {
  if (state.prints_findings) print(finding);
  if (state.findings.size() < max_findings) state.findings.push_back(std::move(finding));
}

Finding stale_use(const char* call, const Object& object, bool releasing) {
  if (object.ended_with_context) {
    return make_finding(CUDALOAD_SIM_USE_AFTER_RESET, call,
                        compose("{} ended with its context, in {}.", object, object.ended_by));
  }
  return make_finding(
      releasing ? CUDALOAD_SIM_DOUBLE_FREE : CUDALOAD_SIM_USE_AFTER_FREE, call,
      object.ended_by != nullptr
          ? compose("an earlier {} released {}.", object.ended_by, object)
          : compose("{} are not there until a launch of their graph allocates them.", object));
}

Finding leak_of(const Object& object, std::string_view when) {
  return make_finding(CUDALOAD_SIM_LEAK, object.made_by,
                      compose("nothing released {}{}.", object, when));
}

std::vector<std::size_t> primary_users(const State& state) {
  std::vector<std::size_t> users;
  users.reserve(state.devices.size());
  for (const auto& device : state.devices) {
    users.push_back(device->primary_users - std::min(device->excused_users, device->primary_users));
  }
  return users;
}

std::vector<Finding> list_leaks(const State& state, std::uint64_t after_id,
                                const std::vector<std::size_t>& earlier_users) {
  std::vector<Finding> leaks;
  const std::vector<std::size_t> users = primary_users(state);
  for (std::size_t device = 0; device < users.size(); ++device) {
    const std::size_t before = device < earlier_users.size() ? earlier_users[device] : 0;
    if (users[device] <= before) continue;
    leaks.push_back(
        make_finding(CUDALOAD_SIM_LEAK, "cuDevicePrimaryCtxRetain",
                     compose("the primary context of device {} has {} more retains than releases.",
                             device, users[device] - before)));
  }
  const auto leaked = [&](const Object& object) { return object.can_leak && object.id > after_id; };
  for (const auto& object : select(state, leaked)) leaks.push_back(leak_of(*object, ""));
  return leaks;
}

}  // namespace cudaload::sim::model
