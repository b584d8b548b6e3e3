/*
 * Prints results for the program. The text goes to a callback in the public header, which calls
 * fputs(), so the layer never touches a FILE of the program's C library.
 */
#pragma once

#include "layer/api/handle.h"

struct printer {
    const struct api_device *api;
    vktally_writer_ write;
    void *file;
    vktally_status status; /* the first failure, which is logged. Nothing is written after it */
};

void printer_put(struct printer *printer, const char *text);
/* For up to 511 bytes. */
void printer_format(struct printer *printer, const char *format, ...) LOG_FORMAT(2);
/* Prints "SEPARATOR NAME VALUE", with the reason in place of an absent value. */
void printer_value(struct printer *printer, const char *separator, const char *name,
                   const vktally_value *value);
