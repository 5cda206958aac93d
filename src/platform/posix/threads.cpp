#include "platform/threads.hpp"

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "platform/posix/file.hpp"
#include "platform/process.hpp"
#include "support/strings.hpp"

namespace cudaload::platform {
namespace {

struct Process {
  std::string parent;
  std::string start_time;
  std::string state;  ///< That of its main thread.
  std::string threads;
};

// The fields follow the program's name, which may hold any character.
Process read_process(const std::string& id) {
  constexpr std::size_t parent = 1;
  constexpr std::size_t threads = 17;
  constexpr std::size_t start_time = 19;
  const std::string status = File("/proc/" + id + "/stat").head(4096);
  const auto fields = support::split(std::string_view(status).substr(status.rfind(')') + 1), " ");
  if (fields.size() <= start_time) return {};
  return {std::string(fields[parent]), std::string(fields[start_time]), std::string(fields[0]),
          std::string(fields[threads])};
}

bool was_started_with(const std::string& id, const std::string& setting) {
  constexpr std::size_t longest = std::size_t{1} << 20U;
  const std::string all = '\0' + File("/proc/" + id + "/environ").head(longest);
  return all.find('\0' + setting + '\0') != std::string::npos;
}

}  // namespace

std::uint32_t process_id() { return static_cast<std::uint32_t>(getpid()); }
std::uint32_t thread_id() { return static_cast<std::uint32_t>(syscall(SYS_gettid)); }

std::string program_name() { return program_invocation_short_name; }

std::string thread_name() {
  std::array<char, 17> name{};
  prctl(PR_GET_NAME, name.data());
  return name.data();
}

std::string run_name(const char* variable) {
  const Uninterrupted uninterrupted;
  const std::string setting = variable + ("=" + environment(variable).value_or(""));
  std::string id = std::to_string(process_id());
  Process process = read_process(id);
  while (!process.parent.empty() && was_started_with(process.parent, setting)) {
    id = process.parent;
    process = read_process(id);
  }
  return id + "-" + process.start_time;
}

// A thread starts with the mask of the one that makes it.
void start_in_background(std::function<void()> work) {
  struct SignalsBlocked {
    sigset_t before{};

    SignalsBlocked() {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_SETMASK, &all, &before);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
  };
  const SignalsBlocked blocked;
  std::thread(std::move(work)).detach();
}

// A main thread that has ended is still counted.
bool has_only_threads(unsigned count) {
  // This link lasts as long as the main thread. Reading it takes none of the program's descriptors.
  if (char first = 0; readlink("/proc/self/exe", &first, 1) > 0) return false;
  try {
    const Process process = read_process("self");
    return process.state == "Z" && process.threads == std::to_string(count + 1);
  } catch (const std::bad_alloc&) {
    return false;
  }
}

void at_thread_end(Farewell& farewell) {
  static const auto key = []() -> std::optional<pthread_key_t> {
    const auto say = [](void* it) { static_cast<Farewell*>(it)->say(*static_cast<Farewell*>(it)); };
    pthread_key_t made{};
    return pthread_key_create(&made, say) == 0 ? std::optional(made) : std::nullopt;
  }();
  if (key) pthread_setspecific(*key, &farewell);
}

}  // namespace cudaload::platform
