/* As much of cuew's interface as docs/switching.md shows. */
#pragma once

enum { CUEW_SUCCESS, CUEW_INIT_CUDA };
int cuewInit(unsigned flags);
extern int (*cuIpcGetMemHandle)(void* handle, unsigned long long memory);
