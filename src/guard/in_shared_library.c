/* A plain -lcudaload brings no guard, and a program's own definitions win over a shared library's
 * without complaint. But GNU ld and gold refuse a symbol that is thread-local in one file and not
 * in another, so the library claims to use a thread-local variable under the name of one of cuew's
 * functions. The name is not cuewInit, which the guard defines.
 *
 * The relocation does nothing, and leaves the dynamic linker nothing to look up. Being in a
 * constructor keeps it from being dropped as unused. */
__attribute__((constructor)) static void clash_with_cuew(void) {
  __asm__(
      ".weak cuewErrorString\n"
      ".type cuewErrorString, STT_TLS\n"
      ".reloc ., BFD_RELOC_NONE, cuewErrorString");
}
