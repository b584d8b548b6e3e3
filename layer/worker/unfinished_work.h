/*
 * A capture that is saved while work is still on the GPU gets stand-ins for the records that wait
 * for it. They show which command buffers had not finished, and leave no hole in the sequence. Only
 * the worker uses it.
 */
#pragma once

struct capture_writer;
struct capture_excerpt;
struct queue;

void unfinished_work_write(struct queue *queue, struct capture_writer *writer,
                           const struct capture_excerpt *excerpt);
