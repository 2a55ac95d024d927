/*
 * Writes a small random input with awkward names: a stream with several runs,
 * or a Trace Event file whose slices overrun and cross.  For the stream, the
 * totals of its two cost metrics go to standard error.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PICK(array) ((array)[pick(sizeof(array) / sizeof((array)[0]))])

static unsigned long long state;

static long
pick(long limit)
{
	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (long)((state >> 33) % limit);
}

static void
put_node(long id, long parent)
{
	static const char *const kinds[] = {"region", "function", "function",
	    "function", "loop", "line", "instruction", "kernel"};
	static const char *const names[] = {"main", "solve", "solve",
	    "f<int>(long)", "f<char>(long) [libf.so]", "MPI_Send",
	    "GOMP_parallel", "a;b", "a:b", "step 3", "=1+1", "tab\\there",
	    "two\\nlines", "back\\\\slash", "]]><&\"'", "\033[31m",
	    "caf\xc3\xa9", "\xff\xfe", "", " ", "a.c:0", "# x"};
	static const char *const fields[] = {"", "",
	    "\tfile=/usr/include/v.h\tline=3", "\tmodule=libcuda.so\tx:=[1]"};

	printf("node\t%ld\t%ld\t%s\t", id, parent, PICK(kinds));
	fputs(PICK(names), stdout);
	if (pick(30) == 0)
		putchar('\0');
	puts(PICK(fields));
}

static void
put_run(long *microseconds, long *bytes)
{
	long nodes = 1 + pick(40), ranks = 1 + pick(3);
	int in_seconds = (int)pick(2);

	printf("run\trun%ld\n", pick(3));
	printf("metric\t1\ttime\t%s\tcost\nmetric\t2\tcalls\t\tcalls\n",
	    in_seconds ? "s" : "us");
	printf("metric\t4\tbytes\tB\tcost\nmetric\t5\tpeak\t\tgauge\n");
	for (long i = 1; i <= nodes; i++)
		put_node(3 * i, 3 * (pick(2) ? i - 1 : pick(i)));
	for (long i = 1; i <= ranks; i++)
		printf("tags\t%ld\trank=%ld\tthread=%ld\n", i, i, pick(2));
	for (long i = 1 + pick(80); i > 0; i--) {
		long time = 1 + pick(5000), size = pick(3) * pick(100000);

		printf("rec\t%ld\t", 3 * pick(nodes + 1));
		printf("%ld\t\t%ld%s\t", pick(ranks + 1), time,
		    in_seconds ? "e-6" : "");
		printf(
		    "%ld\t\t%.0ld%s\n", pick(5), size, pick(4) ? "" : "\t1.5");
		*microseconds += time;
		*bytes += size;
	}
	printf("attr\tsize=%ld\n", pick(2));
}

static void
put_slice(long thread, long start, long duration, long id, long parent)
{
	static const char *const names[] = {"main", "solve", "MPI_Send", "a;b",
	    "step 3", "f<int>(long)", "tab\\there", "\\\"q\\\" \\\\",
	    "\\u001b\\u0000", "caf\xc3\xa9", "]]>"};
	static const char *const categories[] = {"cpu_op", "user_annotation"};

	printf(
	    "{\"ph\":\"X\",\"pid\":7,\"tid\":%ld,\"ts\":%ld.%03ld,\"dur\":%ld.%03ld,\"name\":\"%s\",",
	    thread, 1700000000000000 + start / 1000, start % 1000,
	    duration / 1000, duration % 1000, PICK(names));
	if (id == 0)
		printf("\"cat\":\"%s\"},\n", PICK(categories));
	else
		printf(
		    "\"cat\":\"python_function\",\"args\":{\"Python id\":%ld,\"Python parent id\":%ld}},\n",
		    id, parent);
}

static void
put_thread(long thread)
{
	static long last_id;
	long ends[16] = {1000000}, ids[16] = {0}, now = pick(1000);
	int depth = 0;

	for (long left = 5 + pick(60); left > 0; left--) {
		long duration, id = pick(3) ? ++last_id : 0;

		for (; depth > 0 &&
		     (depth == 15 || now >= ends[depth] || pick(3) == 0);
		     depth--)
			now = now > ends[depth] ? now : ends[depth];
		now += pick(3) * pick(300);
		duration =
		    pick(1 + (depth > 0 ? labs(ends[depth] - now) : 20000));
		duration += pick(8) == 0 ? pick(5000) : 0;
		put_slice(thread, now, duration, id, ids[depth]);
		ends[depth + 1] = now + duration;
		ids[depth + 1] = id != 0 ? id : ids[depth];
		depth++;
	}
}

int
main(int argc, char *argv[])
{
	long microseconds = 0, bytes = 0;

	if (argc != 3)
		errx(2, "usage: make-random stream|trace SEED");
	state = strtoull(argv[2], NULL, 10) * 0x9e3779b97f4a7c15ULL;
	if (strcmp(argv[1], "trace") == 0) {
		puts("{\"traceEvents\":[");
		for (long thread = 1 + pick(3); thread > 0; thread--)
			put_thread(thread);
		puts(
		    "{\"ph\":\"i\",\"pid\":7,\"tid\":1,\"ts\":1700000000000003,\"name\":\"tick\"}]}");
	} else {
		puts("profpipe\t1");
		for (long runs = 1 + pick(3); runs > 0; runs--)
			put_run(&microseconds, &bytes);
		puts("end");
		fprintf(stderr, "%ld %ld\n", microseconds * 1000, bytes);
	}
	return fclose(stdout) != 0;
}
