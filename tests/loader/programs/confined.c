/* Prints what cudaload_init says: confined [seccomp | address-space] */
#include <cudaload/cudaload.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

/* As a sandbox that allows no network does. */
static int forbid_sockets(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

int main(int argc, char** argv) {
  const char* how = argc > 1 ? argv[1] : "";
  const struct rlimit gibibyte = {1 << 30, 1 << 30};
  if (strcmp(how, "seccomp") == 0 && forbid_sockets() != 0) return 2;
  if (strcmp(how, "address-space") == 0 && setrlimit(RLIMIT_AS, &gibibyte) != 0) return 2;
  const cudaload_status* cuda = cudaload_init(0, NULL);
  printf("%s: %s\n", cudaload_reason_name(cuda->reason), cuda->message);
  return 0;
}
