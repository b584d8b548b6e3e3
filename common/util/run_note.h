/*
 * Progress notes from the layer to `vktally run`. They tell the tool how far a program got, so that
 * it can explain why there is no capture. cli/support/run_notes.h reads them. A note can be lost,
 * so "nothing happened" needs a note too.
 *
 * The tool creates a mailbox file and puts its path into VKTALLY_RUN, and every process under the
 * tool appends notes to it. Without that variable no note is written. Any thread may call.
 */
#pragma once

#define RUN_VARIABLE "VKTALLY_RUN"

#define RUN_NOTE_INSTANCE "instance" /* an instance was created */
#define RUN_NOTE_DEVICE "device"     /* a device was created */
#define RUN_NOTE_SUBMIT "submit"     /* a device had its first submit with command buffers */
#define RUN_NOTE_SAMPLED "sampled"   /* a device had its first sampled submit */
#define RUN_NOTE_CAPTURE "capture"   /* a capture was opened; `detail` is its path */
#define RUN_NOTE_KEEP "keep"         /* a flight recorder began to keep frames */
#define RUN_NOTE_SAVED "saved"       /* it saved them while the program ran; `detail` is the path */
#define RUN_NOTE_IDLE "idle"         /* a device ended without a submit */
#define RUN_NOTE_UNSAMPLED "unsampled" /* a device ended with submits, and none was sampled */
#define RUN_NOTE_NO_OUTPUT "no-output" /* a device was created with `output` set to none */
#define RUN_NOTE_PROBLEM "problem"     /* `detail` says why a device may leave no capture */
/* A capture got a numbered name. `detail` is the absolute path that it wanted. */
#define RUN_NOTE_TAKEN "taken"

/*
 * Each call opens and closes the file, so call it once for each device and not for each submit.
 * `detail` may be NULL.
 */
void run_note(const char *event, const char *detail);

/*
 * Returns text that only the processes of this `vktally run` share, or NULL outside a run. Captures
 * store its hash, so that the processes of one run do not replace each other's captures.
 */
const char *run_id(void);
