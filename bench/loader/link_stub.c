/* Lets the baselines link to the name libcuda.so.1 on a machine without one. It is never run. */
void cuInit(void) {}
void cuDriverGetVersion(void) {}
void cuGetProcAddress(void) {}
void cuGetProcAddress_v2(void) {}
