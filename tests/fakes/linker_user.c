/* A library that imports a function of nvJitLink 12.8, as cuSPARSE of that release does. */
int __nvJitLinkDestroy_12_8(void** linker); /* NOLINT(bugprone-reserved-identifier) */

int destroy_linker(void** linker) { return __nvJitLinkDestroy_12_8(linker); }
