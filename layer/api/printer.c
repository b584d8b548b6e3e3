#include "layer/api/printer.h"

#include <inttypes.h>
#include <stdarg.h>

#include "common/util/decimal.h"

void printer_put(struct printer *printer, const char *text)
{
    if (printer->status == VKTALLY_OK && !printer->write(printer->file, text)) {
        printer->status =
            api_fail(printer->api, VKTALLY_ERROR_WRITE_FAILED,
                     "check that the file is open for writing and the disk is not full");
    }
}

void printer_format(struct printer *printer, const char *format, ...)
{
    char text[512];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof(text), format, values);
    va_end(values);
    printer_put(printer, text);
}

static void print_double(struct printer *printer, double number)
{
    char text[DECIMAL_TEXT_SIZE];
    decimal_format(text, number, 3);
    printer_put(printer, text);
}

void printer_value(struct printer *printer, const char *separator, const char *name,
                   const vktally_value *value)
{
    printer_format(printer, "%s %s ", separator, name);
    if (!value->is_present)
        printer_format(printer, "- (%s)",
                       value->reason ? value->reason : vktally_status_text(value->status));
    else if (value->type == VKTALLY_TYPE_UINT64)
        printer_format(printer, "%" PRIu64, value->exact.u64);
    else if (value->type == VKTALLY_TYPE_INT64)
        printer_format(printer, "%" PRId64, value->exact.i64);
    else
        print_double(printer, value->exact.f64);
}
