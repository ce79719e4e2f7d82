/* A program with no LAPACK, which loads libraries as an interpreter does. Its arguments are its steps:
 * ./FILE loads one, +FILE loads one globally, and any word that is not below calls a function of the latest ./FILE. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void* need(void* found) {
  if (found == NULL) {
    fprintf(stderr, "%s\n", dlerror());
    exit(EXIT_FAILURE);
  }
  return found;
}

static void print_mappings(void) {
  FILE* maps = fopen("/proc/self/maps", "r");
  for (int letter; (letter = getc(maps)) != EOF;) putchar(letter);
}

static pthread_t main_thread;

static void* outlive_main(void* step) {
  pthread_join(main_thread, NULL);
  ((void (*)(void))step)();
  usleep(200000);
  puts("the last thread ends");
  return NULL;
}

int main(int argc, char** argv) {
  void* library = NULL;
  alarm(120);
  for (char** step = argv + 1; *step != NULL; ++step) {
    if (**step == '.') {
      library = need(dlopen(*step, RTLD_NOW));
    } else if (**step == '+') {
      need(dlopen(*step + 1, RTLD_NOW | RTLD_GLOBAL));
    } else if (strcmp(*step, "close") == 0) {
      dlclose(library);
    } else if (strcmp(*step, "chdir") == 0) {
      chdir("/");
    } else if (strcmp(*step, "fork") == 0) {
      if (fork() == 0) _exit(EXIT_SUCCESS);
    } else if (strcmp(*step, "mappings") == 0) {
      print_mappings();
    } else if (strcmp(*step, "outlive") == 0) {
      pthread_t thread;
      main_thread = pthread_self();
      pthread_create(&thread, NULL, outlive_main, need(dlsym(library, "factor")));
    } else if (strcmp(*step, "pthread_exit") == 0) {
      pthread_exit(NULL);
    } else {
      ((void (*)(void))need(dlsym(library, *step)))();
    }
  }
}
