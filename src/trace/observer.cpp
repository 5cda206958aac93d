// This library's exports, and its end at exit.
#include <cudaload/cudaload.h>

#include "trace/files.hpp"
#include "trace/session.hpp"
#include "trace/wrapper.hpp"

namespace cudaload::trace {
namespace {

// This must run after the program's static destructors, which may still make calls. On ELF, those
// of a library that was opened later would run before them.
#ifdef __GNUC__
[[gnu::destructor]] void finish() { Session::finish(); }
#else
const struct AtUnload {
  ~AtUnload() { Session::finish(); }
} at_unload;
#endif

}  // namespace

}  // namespace cudaload::trace

extern "C" CUDALOAD_API void cudaload_observer_1(const char* symbol,
                                                 cudaload::layers::Interest* interest) {
  using namespace cudaload::trace;
  const Point* point = find_point(symbol);
  if (point == nullptr) return;
  try {
    const Subject& subject = plan().subjects[number_of(*point)];
    if (subject.is_of_interest()) *interest = {wrapper_for(*point), &subject};
  } catch (const std::bad_alloc&) {
    complain("There is not enough memory to observe calls.");
  }
}

extern "C" CUDALOAD_API void cudaload_observer_end_line() { cudaload::trace::Session::end_line(); }
