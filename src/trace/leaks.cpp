#include "trace/leaks.hpp"

#include <algorithm>

#include "catalogs/results.hpp"
#include "platform/stack.hpp"
#include "platform/threads.hpp"
#include "support/strings.hpp"
#include "trace/format.hpp"
#include "trace/locks.hpp"
#include "trace/word.hpp"

namespace cudaload::trace {
namespace {

constexpr std::size_t most_objects = std::size_t{1} << 20U;
constexpr std::size_t most_groups = 100;
constexpr std::size_t most_frames = 24;

// The innermost frames are this library's, and then those that a copy of cudaload called it from.
void append_callers(Buffer& out, const Point& maker, const platform::Place* first,
                    const platform::Place* last) {
  const std::string own = first != last ? first->module : "";
  first = std::find_if(first, last, [&](const auto& place) { return place.module != own; });
  if (first != last) ++first;
  first = std::find_if(first, last, [&](const platform::Place& place) {
    return place.function != maker.symbol &&
           place.function.find("8cudaload8dispatch") == std::string::npos;
  });
  for (; first != last; ++first) {
    const std::string function = platform::demangled(first->function);
    append(
        out, "    at {}{}({}+{:#x})\n", support::printable(function), function.empty() ? "" : " ",
        first->module.empty() ? "unloaded code" : support::printable(first->module), first->offset);
  }
}

}  // namespace

struct Leaks::Group {
  const Origin* origin = nullptr;
  std::size_t count = 0;
  Word bytes = 0;
  Word handle = 0;  ///< One of them.
};

void Leaks::note(const ObjectRole& role, const Call& call) {
  // A program that tries to release something is not to blame for a failure that was asked for, or
  // for a driver that has shut down first, as it does before cudart's exit handler.
  const bool is_excused = call.is_injected || (call.point.library == std::string_view("cuda") &&
                                               call.code() == catalogs::CUDA_ERROR_DEINITIALIZED);
  if (!call.succeeded() && (role.noun != nullptr || !is_excused)) return;
  const std::optional<Word> handle = fetch(call, *role.handle);
  if (!handle || (*handle == 0 && role.handle->kind == Kind::address)) return;
  const auto family = reinterpret_cast<std::uintptr_t>(role.family);

  if (role.lends) {
    const Turn turn(mutex_);
    if (turn && call.succeeded() && lent_.size() < most_objects) lent_.emplace(family, *handle);
    return;
  }
  if (role.noun != nullptr) {
    Origin origin{&call.point, platform::callers(most_frames)};
    const Turn turn(mutex_);
    if (!turn || lent_.erase({family, *handle}) != 0) return;
    if (objects_.size() == most_objects) return void(++untracked_);
    const auto place = origins_.try_emplace(std::move(origin), 0).first;
    objects_.try_emplace({family, *handle, ++made_}, Object{place, bytes_of(call)});
    ++place->second;
    return;
  }
  const Turn turn(mutex_);
  if (!turn) return;
  lent_.erase({family, *handle});
  auto object = objects_.upper_bound({family, *handle, call.newest_object});
  if (object == objects_.begin() || (--object)->first < Key{family, *handle, 0}) return;
  if (--object->second.origin->second == 0) origins_.erase(object->second.origin);
  objects_.erase(object);
}

// The largest come first.
std::vector<Leaks::Group> Leaks::groups() const {
  std::map<const Origin*, Group> by_origin;
  for (const auto& [key, object] : objects_) {
    const Origin* origin = &object.origin->first;
    Group& group =
        by_origin.try_emplace(origin, Group{origin, 0, 0, std::get<1>(key)}).first->second;
    ++group.count;
    group.bytes += object.bytes;
  }
  std::vector<Group> all;
  all.reserve(by_origin.size());
  for (const auto& [origin, group] : by_origin) all.push_back(group);
  std::sort(all.begin(), all.end(), [](const Group& a, const Group& b) {
    return std::tie(b.bytes, b.count, *a.origin) < std::tie(a.bytes, a.count, *b.origin);
  });
  return all;
}

std::string Leaks::report() const {
  const Lock lock = lock_at_exit(mutex_);
  if (!lock) return "cudaload: Leaks cannot be listed, because the process exits during a call.\n";
  std::vector<Group> all = groups();
  Word bytes = 0;
  for (const Group& group : all) bytes += group.bytes;
  const std::size_t unlisted = all.size() - std::min(all.size(), most_groups);
  all.resize(all.size() - unlisted);
  std::vector<std::uintptr_t> addresses;
  for (const Group& group : all)
    addresses.insert(addresses.end(), group.origin->callers.begin(), group.origin->callers.end());
  const std::vector<platform::Place> places = platform::places_of(addresses);

  Buffer out;
  const platform::Place* place = places.data();
  for (const Group& group : all) {
    const ObjectRole role = object_role_of(*group.origin->maker);
    append(out, "cudaload: leak: {} ", role.noun);
    role.handle->kind == Kind::address ? append(out, "{:#x}", group.handle)
                                       : append(out, "{}", group.handle);
    if (group.count > 1) append(out, " and {} more", group.count - 1);
    if (group.bytes != 0)
      append(out, ", {} bytes{}", group.bytes, group.count > 1 ? " in all" : "");
    append(out, ", from {}\n", group.origin->maker->symbol);
    append_callers(out, *group.origin->maker, place, place + group.origin->callers.size());
    place += group.origin->callers.size();
  }
  if (unlisted != 0)
    append(out, "cudaload: The leaks of {} more places are not listed.\n", unlisted);
  if (untracked_ != 0)
    append(out, "cudaload: {} objects were not tracked, because {} were live.\n", untracked_,
           most_objects);
  append(out, "cudaload: Process {} leaked {} object{}, with {} bytes.\n", platform::process_id(),
         objects_.size(), objects_.size() == 1 ? "" : "s", bytes);
  return std::string(view_of(out));
}

}  // namespace cudaload::trace
