#pragma once

#include <sys/wait.h>
#include <unistd.h>

namespace test {

/// Whether `body` returns true in a forked child, without crashing or hanging.
template <typename Body>
bool holds_in_child(Body body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(body() ? 0 : 1);
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace test
