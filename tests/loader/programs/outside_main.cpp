// Makes its first call before main and its last ones after it, printing each result.
#include <cstdio>
#include <cstdlib>
#include <cudaload/cudaload.hpp>
#include <thread>

namespace {

void use_cuda(const char* when) {
  int version = -1;
  cuDriverGetVersion(&version);
  std::printf("%s %d %d %s\n", when, version, cuCtxSynchronize(), name(cudaload::init().reason()));
}

// It has no data, which MinGW frees before a thread-local's destructor runs.
template <bool per_thread>
struct User {
  static void use() { use_cuda(per_thread ? "thread" : "static"); }
  User() noexcept { use(); }
  ~User() { use(); }
};

const User<false> global;

}  // namespace

int main() {
  std::atexit([] { use_cuda("atexit"); });
  std::thread([] { thread_local const User<true> local; }).join();
}
