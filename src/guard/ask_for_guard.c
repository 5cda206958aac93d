/* Does what `-u cudaload_without_cuew` does, where only files can be named: mold's linker
 * scripts cannot ask for a symbol, and nvcc and cgo refuse that option from pkg-config. This file
 * exports nothing, so a link may name it many times. */
void cudaload_without_cuew(void);

__attribute__((used)) static void (*const wanted)(void) = cudaload_without_cuew;
