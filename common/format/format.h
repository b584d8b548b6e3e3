/*
 * The framing of a capture file, which all format versions share: a header, and then chunks with
 * checksums. The file is only ever appended to, so a capture is readable while it grows and after a
 * crash. docs/capture-format.md describes the bytes; layout.h has the numbers inside the chunks.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FORMAT_MAGIC "\x89TALLY\r\n"
#define FORMAT_MAGIC_SIZE 8
/* The version that this release writes. Additions that a reader can skip do not change it. */
#define FORMAT_VERSION 2
#define FILE_HEADER_SIZE 40
#define CHUNK_HEADER_SIZE 24
#define CHUNK_PAYLOAD_MAX (256 * 1024)
#define WINDOWS_PAYLOAD_MAX 1024
/* The most names and hardware sets that one chunk defines. */
#define CHUNK_DEFINITIONS_MAX 4096

struct file_header {
    uint32_t version;
    uint32_t nonce;   /* makes the chunks of one capture invalid in another */
    uint64_t process; /* identifies the process that wrote the capture */
    uint64_t run;     /* identifies its `vktally run`; 0 outside one */
    uint64_t checksum;
};

enum chunk_type {
    CHUNK_DESCRIPTION = 1,
    CHUNK_RECORDS,
    CHUNK_COST,
    CHUNK_END,
    CHUNK_UNORDERED, /* objects and thread records, which have no sequence number */
    CHUNK_WINDOWS,   /* how often each window has presented, if there are several */
    CHUNK_TYPE_FIRST_UNKNOWN,
};

/*
 * What the program has done by the end of this chunk. A reader can thus resolve `frame_end=auto`
 * from the chunks' headers alone.
 */
enum chunk_flag {
    CHUNK_SEEN_PRESENT = 1 << 0,
    CHUNK_SEEN_BOUNDARY = 1 << 1,
    CHUNK_SEEN_WINDOW = 1 << 2, /* a present whose windows are known */
    CHUNK_SEEN_LABEL = 1 << 3,  /* the end of a label with the exact name in `frame_end` */
};

/* The number in CHUNK_END. */
enum capture_ending {
    ENDING_OF_RUN,
    ENDING_AT_MAX_SIZE,
    ENDING_AT_FULL_DISK,
    ENDING_AT_SLOW_READER,
};

struct chunk_header {
    uint16_t type, flags;
    uint32_t size;     /* of the payload */
    uint64_t checksum; /* of the payload */
};

/* Also sets `header->checksum`. */
void file_header_encode(struct file_header *header, uint8_t bytes[FILE_HEADER_SIZE]);
/* Always fills `header`. Returns false if the checksum is wrong. */
bool file_header_decode(const uint8_t bytes[FILE_HEADER_SIZE], struct file_header *header);

/*
 * Writes the header of `chunk`, whose payload is already in place behind it. The header's checksum
 * depends on the file and on the offset, so that a missing, repeated or moved chunk is detected.
 */
void chunk_seal(uint8_t *chunk, struct chunk_header header, const struct file_header *file,
                uint64_t offset);
/* Always fills `header`. Returns false if it is not valid at this offset of this file. */
bool chunk_header_decode(const uint8_t bytes[CHUNK_HEADER_SIZE], const struct file_header *file,
                         uint64_t offset, struct chunk_header *header);
