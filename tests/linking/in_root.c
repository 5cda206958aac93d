/* Runs a program with a folder as its root: in_root FOLDER PROGRAM ARGUMENTS... */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <sched.h>
#include <unistd.h>

int main(int argc, char** argv) {
  enum { not_permitted = 77 };
  if (argc < 3) return 2;
  if (chroot(argv[1]) != 0 && (unshare(CLONE_NEWUSER) != 0 || chroot(argv[1]) != 0))
    return not_permitted;
  if (chdir("/") == 0) execv(argv[2], argv + 2);
  return 127;
}
