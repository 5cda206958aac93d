/* An NVRTC of release FAKE_VERSION, which compiles nothing. */
int nvrtcVersion(int* major, int* minor) {
  *major = FAKE_VERSION / 1000;
  *minor = FAKE_VERSION % 1000 / 10;
  return 0;
}

int nvrtcCompileProgram(void* program, int count, const char* const* options) {
  return program != 0 || count != 0 || options != 0;
}
