/*
 * Runs a shell command and prints its seconds and the peak kilobytes of its
 * largest process to standard error.
 */
#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double
now(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return (double)t.tv_sec + (double)t.tv_nsec / 1e9;
}

int
main(int argc, char *argv[])
{
	struct rusage usage;
	double start = now();
	int status;
	pid_t child;

	if (argc != 2)
		errx(2, "usage: measure COMMAND");
	if ((child = fork()) == 0) {
		execlp("bash", "bash", "-o", "pipefail", "-c", argv[1], NULL);
		err(1, "bash");
	}
	if (child < 0 || wait4(child, &status, 0, &usage) < 0)
		err(1, "%s", argv[1]);
	fprintf(stderr, "%.4f %ld\n", now() - start, usage.ru_maxrss);
	return status != 0;
}
