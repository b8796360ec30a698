/* A host that is built with no Haskell tool, and starts the runtime itself. */
#include <stdio.h>

void hs_init(int *argc, char ***argv);
void hs_exit(void);
long answer(long count);

int main(int argc, char **argv) {
  hs_init(&argc, &argv);
  printf("%ld\n", answer(4200));
  hs_exit();
  return 0;
}
