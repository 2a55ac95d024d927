/*
 * Writes a large stream of one shape.  Every record or span costs 1 ms of time,
 * and their number goes to standard error, so that totals can be checked.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long records;

/* The same on every machine, unlike rand. */
static long
pick(long limit)
{
	static unsigned long long state = 1;

	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (long)((state >> 33) % limit);
}

/* A bushy tree in depth-first order, in which siblings have distinct names. */
static void
put_tree(long nodes, long names, const char *padding)
{
	long path[24] = {0}, next_name[24] = {0};
	int depth = 0;

	for (long id = 1; id <= nodes; id++) {
		long name;

		while (depth > 0 && (depth == 22 || pick(20) < 4 + depth / 2))
			depth--;
		name = next_name[depth]++ % names;
		printf(
		    "node\t%ld\t%ld\tfunction\tsolver::step_%ld<%s>(long)\tmodule=lib%ld.so\n",
		    id, path[depth], name, padding, name % 7);
		path[++depth] = id;
		next_name[depth] = pick(names);
	}
}

static void
put_records(long nodes, long ranks, int other_metrics)
{
	for (long rank = 0; rank < ranks; rank++) {
		printf("tags\t%ld\trank=%ld\n", rank + 1, rank);
		for (long id = 1; id <= nodes; id++) {
			if (ranks > 1 && pick(4) == 0)
				continue;
			printf("rec\t%ld\t%ld\t\t0.001", id, rank + 1);
			for (int i = 0; i < other_metrics; i++)
				printf("\t%ld", pick(1000));
			putchar('\n');
			records++;
		}
	}
}

static void
put_lanes(long lanes, long spans)
{
	for (long lane = 1; lane <= lanes; lane++) {
		printf("tags\t%ld\trank=%ld\tthread=%ld\n", lane, lane / 8,
		    lane % 8);
		for (long i = 0; i < spans; i++, records++)
			printf("span\t%ld\t%ld\t%ld\t1000000\t1000000\n",
			    1 + pick(1000), lane,
			    1790000000000000000 + i * 2000000 + pick(1000));
	}
}

int
main(int argc, char *argv[])
{
	static char padding[3000];
	const char *shape = argc == 3 ? argv[1] : "";
	long percent = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
	int other_metrics = strcmp(shape, "metrics") == 0 ? 80 : 1;

	if (percent < 1)
		errx(2,
		    "usage: make-stream ranks|paths|deep|names|lanes|metrics PERCENT");
	printf("profpipe\t1\nrun\t%s\nmetric\t1\ttime\ts\tcost\n", shape);
	for (int i = 1; i <= other_metrics; i++)
		printf("metric\t%d\tcounter%d\t\tcost\n", i + 1, i);
	if (strcmp(shape, "ranks") == 0) {
		put_tree(12000, 2000, "double");
		put_records(12000, 256 * percent / 100, 1);
	} else if (strcmp(shape, "paths") == 0) {
		put_tree(10000 * percent, 20000, "double");
		put_records(10000 * percent, 1, 1);
	} else if (strcmp(shape, "deep") == 0) {
		for (long id = 1; id <= 10000; id++)
			printf(
			    "node\t%ld\t%ld\tfunction\tsolver::step_%ld\tmodule=lib.so\n",
			    id, id - 1, id % 100);
		put_records(10000, 3 * percent, 1);
	} else if (strcmp(shape, "names") == 0) {
		put_tree(200 * percent, 200 * percent,
		    memset(padding, 'T', sizeof(padding) - 1));
		put_records(200 * percent, 1, 1);
	} else if (strcmp(shape, "lanes") == 0) {
		put_tree(1000, 200, "double");
		put_lanes(100 * percent, 100);
	} else if (other_metrics > 1) {
		put_tree(5000, 1000, "double");
		put_records(5000, percent / 2, other_metrics);
	} else {
		errx(2, "unknown shape: %s", shape);
	}
	puts("end");
	fprintf(stderr, "%ld\n", records);
	return fclose(stdout) != 0;
}
