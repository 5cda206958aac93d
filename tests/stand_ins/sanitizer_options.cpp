// What the sanitizers need to know about the libraries that these tests open.

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

// nvJitLink 12.0 does not free all that it allocates for a link.
const char* __lsan_default_suppressions() { return "leak:nvjitlink-12.0\n"; }
const char* __lsan_default_options() { return "print_suppressions=0"; }

// The dynamic linker loads and unloads a library under a lock that ThreadSanitizer cannot see.
const char* __tsan_default_suppressions() { return "race:_dl_close_worker\nrace:call_init\n"; }
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
