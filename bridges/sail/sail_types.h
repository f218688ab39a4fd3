/* The types that the generated sail_model.h takes for granted. */
#ifndef SAIL_TYPES_H
#define SAIL_TYPES_H

#include <stdbool.h>
#include <stdint.h>

typedef int unit;
typedef char *sail_string;

#endif
