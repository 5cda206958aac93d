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

struct User {
  const char* when;
  explicit User(const char* name) noexcept : when(name) { use_cuda(when); }
  ~User() { use_cuda(when); }
};

const User global("static");
thread_local const User local("thread");

}  // namespace

int main() {
  std::atexit([] { use_cuda("atexit"); });
  std::thread([] { static_cast<void>(local.when); }).join();
}
