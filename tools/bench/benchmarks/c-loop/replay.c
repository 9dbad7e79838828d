// Makes the system calls listed on standard input, one a line as OPERATION <tab> PATH <tab> TEXT, and prints the
// milliseconds that they took and how many failed. The list is parsed before the clock starts.
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MOST_CALLS 200000

struct call {
  char operation;
  char *path, *text;
  size_t length;
  int lock;
};

static struct call calls[MOST_CALLS];
static int locks[MOST_CALLS];

static int perform(const struct call *call) {
  static char buffer[8192];
  struct stat status;
  ssize_t count;
  int descriptor;
  switch (call->operation) {
  case 'm':
    return mkdir(call->path, 0755);
  case 'd':
    return rmdir(call->path);
  case 'e':
    return access(call->path, F_OK);
  case 'r':
    if ((descriptor = open(call->path, O_RDONLY)) < 0) return -1;
    count = read(descriptor, buffer, sizeof buffer);
    // As in the library, a short first read is known to be the whole file.
    if (count >= 2048) while (count > 0) count = read(descriptor, buffer, sizeof buffer);
    close(descriptor);
    return count;
  case 'w':
    if ((descriptor = open(call->path, O_WRONLY)) < 0) return -1;
    count = write(descriptor, call->text, call->length);
    close(descriptor);
    return count;
  case 's':
    if (stat(call->path, &status) < 0) return -1;
    if (status.st_nlink == 2) return 0;
    DIR *directory = opendir(call->path);
    while (readdir(directory)) continue;
    return closedir(directory);
  case 'l':
    locks[call->lock] = open(call->path, O_RDONLY);
    return flock(locks[call->lock], LOCK_EX | LOCK_NB);
  case 'u':
    flock(locks[call->lock], LOCK_UN);
    return close(locks[call->lock]);
  default:
    abort();
  }
}

static double now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

int main(void) {
  size_t total = 0, capacity = 0;
  for (char *line = NULL; getline(&line, &capacity, stdin) > 0; line = NULL, capacity = 0) {
    if (total == MOST_CALLS) abort();
    struct call *call = &calls[total++];
    call->operation = *strsep(&line, "\t");
    call->path = strsep(&line, "\t");
    call->text = strsep(&line, "\n");
    call->length = strlen(call->text);
    call->lock = atoi(call->text);
  }
  int failures = 0;
  double start = now_ms();
  for (size_t index = 0; index < total; index++) failures += perform(&calls[index]) < 0;
  printf("%f %d\n", now_ms() - start, failures);
}
