#include <cuda.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "trace/steps.hpp"

// Without the real library behind cudaload, it is null.
extern "C" [[gnu::weak]] CUresult cuNewerThanAnyCatalog(int* answer);

namespace {

// The child makes one call of its own, and exits. So does the parent afterwards.
void fork_child(const std::string& /*value*/) {
  const pid_t child = fork();
  CUdevice device = 0;
  if (child == 0) std::exit(cuDeviceGet(&device, 222));
  int status = -1;
  waitpid(child, &status, 0);
  std::printf("%d %d\n", child, status);
  cuDeviceGet(&device, 111);
}

// The child makes its call once the parent has ended.
void fork_orphan(const std::string& /*value*/) {
  const pid_t parent = getpid();
  if (fork() != 0) return;
  while (getppid() == parent) usleep(1000);
  CUdevice device = 0;
  std::exit(cuDeviceGet(&device, 222));
}

// Whatever the thread is doing, which is mostly the trace library's work.
void exit_on_alarm(void (*call)()) {
  struct sigaction action {};
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_NODEFER);
  action.sa_handler = [](int) {
    alarm(30);  // It kills the process if `exit` hangs.
    std::exit(0);
  };
  sigaction(SIGALRM, &action, nullptr);
  ualarm(20000, 0);
  for (;;) call();
}

void ask_version() {
  int version = 0;
  cuDriverGetVersion(&version);
}

// Each of these takes one of the trace library's locks, and none allocates.
void free_and_launch() {
  cuMemFree(1);
  cuLaunchKernelEx(nullptr, nullptr, nullptr, nullptr);
}

void alarm_among_locks(const std::string& /*value*/) {
  free_and_launch();
  std::atexit(free_and_launch);
  exit_on_alarm(free_and_launch);
}

void cancel_waiter(const std::string& /*value*/) {
  const auto wait = [](void*) -> void* {
    cuEventSynchronize(nullptr);
    return nullptr;
  };
  pthread_t waiter{};
  void* result = nullptr;
  if (pthread_create(&waiter, nullptr, wait, nullptr) != 0) std::abort();
  pthread_cancel(waiter);
  pthread_join(waiter, &result);
  std::printf("%d\n", result != nullptr ? 1 : 0);
}

// As a daemon does. Its own file then gets the numbers that were closed.
void reuse_descriptors(const std::string& path) {
  const int own = open(path.c_str(), O_WRONLY | O_CREAT, 0600);
  for (int descriptor = 3; descriptor < 20; ++descriptor) dup2(own, descriptor);
}

void limit_files(const std::string& bytes) {
  const rlimit limit{std::stoul(bytes), std::stoul(bytes)};
  setrlimit(RLIMIT_FSIZE, &limit);
}

void break_stderr(const std::string& /*value*/) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) std::abort();
  close(ends[0]);
  dup2(ends[1], STDERR_FILENO);
}

void print_peak_memory(const std::string& /*value*/) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  status >> word;
  std::printf("%s\n", word.c_str());
}

int answer_of(void* function) {
  int answer = 0;
  if (function != nullptr) reinterpret_cast<CUresult (*)(int*)>(function)(&answer);
  return answer;
}

// By linking, by dlsym, and by cuGetProcAddress.
void call_newer(const std::string& /*value*/) {
  void* looked_up = nullptr;
  cuGetProcAddress("cuNewerThanAnyCatalog", &looked_up, 99000, 0, nullptr);
  std::printf("%d %d %d\n", answer_of(reinterpret_cast<void*>(&cuNewerThanAnyCatalog)),
              answer_of(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuNewerThanAnyCatalog")),
              answer_of(looked_up));
}

// "library:function", for a function that takes nothing or a pointer.
void call_opened(const std::string& what) {
  const std::size_t colon = what.find(':');
  void* library = dlopen(what.substr(0, colon).c_str(), RTLD_NOW);
  void* function = library != nullptr ? dlsym(library, what.substr(colon + 1).c_str()) : nullptr;
  std::array<int, 64> room{};
  std::printf("%d\n", function != nullptr ? reinterpret_cast<int (*)(void*)>(function)(&room) : -1);
}

void print_file_of(const std::string& name) {
  Dl_info found{"", nullptr, nullptr, nullptr};
  if (void* library = dlopen(name.c_str(), RTLD_NOW)) dladdr(dlsym(library, "cuInit"), &found);
  std::printf("%s\n", found.dli_fname);
}

void print_secure(const std::string& /*value*/) { std::printf("%lu\n", getauxval(AT_SECURE)); }

}  // namespace

test::Steps test::system_steps() {
  return {{"fork", fork_child},
          {"reuse", reuse_descriptors},
          {"limit", limit_files},
          {"break-stderr", break_stderr},
          {"peak", print_peak_memory},
          {"newer", call_newer},
          {"open", call_opened},
          {"file-of", print_file_of},
          {"cancel", cancel_waiter},
          {"secure", print_secure},
          {"orphan", fork_orphan},
          {"alarm", [](const std::string&) { exit_on_alarm(ask_version); }},
          {"alarm-among-locks", alarm_among_locks},
          {"end-thread", [](const std::string&) { pthread_exit(nullptr); }}};
}
