/* Prints what each way of asking for CUDA gives, on a platform that can have no driver. */
#include <cudaload/cudaload.h>
#include <stdio.h>

int cuInit(unsigned flags);

int main(void) {
  const int result = cuInit(0);
  printf("cuInit %d: %s\n", result, cudaload_explain(result));

  const cudaload_status* status = cudaload_init(0, NULL);
  printf("init %s: %s\n", cudaload_reason_name(status->reason), status->message);

  const char* evidence = NULL;
  const cudaload_presence presence = cudaload_probe(&evidence);
  printf("probe %d: %s\n", presence, evidence);

  const int has_symbol = cudaload_symbol("nvrtcVersion") != NULL;
  printf("symbol %d: %s\n", has_symbol, cudaload_explain(-1));

  const int is_open = cudaload_open("cublas", &status) != NULL;
  printf("open %d: %s\n", is_open, status->message);
  return 0;
}
