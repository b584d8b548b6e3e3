/* Reads the attributes of a capture's object. Each function accepts NULL, which has none. */
#pragma once

#include "common/format/attribute.h"

static inline const struct attribute *object_attribute(const struct capture_object *object,
                                                       enum attribute_key key)
{
    return object ? attribute_find(object->attributes, object->attribute_count, key) : NULL;
}

/* The object must come from an unordered reader, which terminates each value. */
static inline const char *object_text(const struct capture_object *object, enum attribute_key key)
{
    const struct attribute *attribute = object_attribute(object, key);
    return attribute ? attribute->bytes : "";
}

static inline struct cursor object_cursor(const struct capture_object *object,
                                          enum attribute_key key)
{
    const struct attribute *attribute = object_attribute(object, key);
    return cursor_over(attribute ? attribute->bytes : (const void *)"",
                       attribute ? attribute->size : 0);
}

/* The attribute's first number, or 0. */
static inline uint64_t object_number(const struct capture_object *object, enum attribute_key key)
{
    struct cursor numbers = object_cursor(object, key);
    return take_number(&numbers);
}
