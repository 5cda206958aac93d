#include "platform/output.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "platform/posix/file.hpp"
#include "platform/process.hpp"
#include "support/strings.hpp"

namespace cudaload::platform {
namespace {

template <typename Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

struct stat status_of(int descriptor) {
  struct stat status {};
  checked(fstat(descriptor, &status));
  return status;
}

// A program that was started without its standard streams must not find ours in their place.
int above_standard_streams(int descriptor) {
  if (descriptor > STDERR_FILENO) return descriptor;
  const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(descriptor);
  return checked(moved);
}

// The program's own descriptor that a path stands for, or -1.
int stream_named(std::string_view path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  int number = -1;
  if (support::take_prefix(path, "/dev/fd/") || support::take_prefix(path, "/proc/self/fd/"))
    std::from_chars(path.data(), path.data() + path.size(), number);
  return number;
}

// A pipe with no reader, and a file at the limit for its size, each raise a signal that would end
// the program. Nor can the thread be cancelled meanwhile. A write may block, so `fork` does not
// wait.
class WriteSignalsHeld {
 public:
  WriteSignalsHeld() {
    sigset_t held = only(SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
  }
  ~WriteSignalsHeld() {
    pthread_setcancelstate(cancel_state_, &cancel_state_);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }
  WriteSignalsHeld(const WriteSignalsHeld&) = delete;
  WriteSignalsHeld& operator=(const WriteSignalsHeld&) = delete;

  static void discard_for(int error) {
    if (error != EPIPE && error != EFBIG) return;
    const sigset_t raised = only(error == EPIPE ? SIGPIPE : SIGXFSZ);
    const timespec now{};
    sigtimedwait(&raised, nullptr, &now);
  }

 private:
  static sigset_t only(int signal) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    return set;
  }

  sigset_t before_{};
  int cancel_state_ = 0;
};

}  // namespace

Output::Output(std::intptr_t handle, bool is_own) : handle_(handle), is_own_(is_own) {
  if (handle == STDERR_FILENO) return;
  const struct stat status = status_of(static_cast<int>(handle));
  identity_ = {{status.st_dev, status.st_ino}};
}

Output Output::standard_error() { return {STDERR_FILENO, false}; }

std::optional<Output> Output::claim(const std::string& path, std::string_view mark) {
  const Uninterrupted uninterrupted;
  // Opened anew, a stream that goes to a file would have a place of its own in that.
  if (const int stream = stream_named(path); stream >= 0)
    return Output(checked(fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)), false);
  // Without O_NONBLOCK, a named pipe that nothing reads would hold the program up for good.
  const int file = above_standard_streams(
      checked(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666)));
  if (support::starts_with(path, "/proc/") || !S_ISREG(status_of(file).st_mode)) {
    checked(fcntl(file, F_SETFL, O_APPEND));
    return Output(file, false);
  }
  // Some file systems have no locks.
  const bool is_locked = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (is_locked || File(path).head(1024).find(mark) != std::string::npos) {
    close(file);
    return std::nullopt;
  }
  checked(ftruncate(file, 0));
  return Output(file, true);
}

Output Output::scratch(const std::string& folder) {
  const Uninterrupted uninterrupted;
  std::string path = folder + "/.cudaload-XXXXXX";
  const int file = checked(mkostemp(path.data(), O_CLOEXEC));
  unlink(path.c_str());
  return {above_standard_streams(file), true};
}

void Output::check_identity() const {
  if (!identity_) return;
  const struct stat status = status_of(static_cast<int>(handle_));
  if ((*identity_)[0] != status.st_dev || (*identity_)[1] != status.st_ino)
    throw std::system_error(EBADF, std::generic_category());
}

void Output::write(std::string_view bytes) const {
  const WriteSignalsHeld held;
  check_identity();
  while (!bytes.empty()) {
    const ssize_t written = ::write(static_cast<int>(handle_), bytes.data(), bytes.size());
    const int error = errno;
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (error == EAGAIN) {
      sleep_briefly();
    } else if (error != EINTR) {
      WriteSignalsHeld::discard_for(error);
      throw std::system_error(error, std::generic_category());
    }
  }
}

void Output::seek(std::uint64_t position) const {
  check_identity();
  checked(lseek(static_cast<int>(handle_), static_cast<off_t>(position), SEEK_SET));
}

void Output::cut(std::uint64_t position) const {
  seek(position);
  checked(ftruncate(static_cast<int>(handle_), static_cast<off_t>(position)));
}

void Output::read(void* into, std::size_t size) const {
  const Uninterrupted uninterrupted;
  check_identity();
  if (static_cast<std::size_t>(checked(::read(static_cast<int>(handle_), into, size))) != size)
    throw std::system_error(EIO, std::generic_category());
}

std::string anchored_path(const std::string& path) { return std::filesystem::absolute(path); }

}  // namespace cudaload::platform
