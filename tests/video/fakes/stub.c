/* The Video Codec SDK's two stubs: each function writes nothing, and returns junk. */
#include <stdlib.h>

static int junk(void) { return atoi(getenv("STUB_RESULT")); }

int cuvidCreateDecoder(void) { return junk(); }
int cuvidCreateVideoParser(void) { return junk(); }
int cuvidDestroyVideoParser(void) { abort(); }
int NvEncodeAPIGetMaxSupportedVersion(void) { return junk(); }
int NvEncodeAPICreateInstance(void) { return junk(); }
