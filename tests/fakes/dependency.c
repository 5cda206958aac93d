/* A library that a fake driver is linked to. */
int fake_dependency(void) { return 0; }
