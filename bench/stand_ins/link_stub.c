/* Stands for NVIDIA's libraries while the baselines are linked. They run on the real ones. */
int nvmlInit_v2(void) { return 1; }
int nvmlDeviceGetCount_v2(void) { return 1; }
int nvrtcVersion(void) { return 1; }
int nvJitLinkVersion(void) { return 1; }
