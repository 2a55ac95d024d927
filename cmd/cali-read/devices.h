/* The GPUs of a trace: CUDA and ROCm activities, and gputrace's blocks. */
#ifndef DEVICES_H
#define DEVICES_H

#include "cmd/cali-read/record.h"

/* For a record with one of the DEVICE_CLOCKS. */
void devices_add(const struct record *);

/* Ends the run.  Returns whether it had any activity. */
bool devices_finish(void);

#endif
