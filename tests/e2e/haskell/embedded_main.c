/* A C program that starts the Haskell runtime itself, and more than once. */
void hs_init(int *argc, char ***argv);
void hs_exit(void);
void answer(void);

int main(int argc, char **argv) {
  hs_init(&argc, &argv);
  hs_init(&argc, &argv);
  hs_exit();
  answer();
  hs_exit();
  return 0;
}
