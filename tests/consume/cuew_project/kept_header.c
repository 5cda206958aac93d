/* A program that no longer has cuew.c, but still calls it. */
int cuewInit(unsigned flags);

int main(void) { return cuewInit(1) == 0 ? 0 : 1; }
