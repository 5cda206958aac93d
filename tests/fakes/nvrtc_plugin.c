/* An extension module that links only the stand-in for NVRTC, and has NVRTC in its own run path. */
int nvrtcVersion(int* major, int* minor);

int plugin_version(void) {
  int major = 0;
  int minor = 0;
  return nvrtcVersion(&major, &minor) == 0 ? major * 1000 + minor * 10 : 0;
}
