// What LeakSanitizer needs to know about the real NVRTC and nvJitLink.

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

// nvJitLink 12.0 does not free all that it allocates for a link.
const char* __lsan_default_suppressions() { return "leak:nvjitlink-12.0\n"; }
const char* __lsan_default_options() { return "print_suppressions=0"; }

// Clang 14 guesses the bounds of an opened library's thread-local storage, and crashes at exit when
// it guesses wrong.
const char* __asan_default_options() { return "intercept_tls_get_addr=0"; }
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
