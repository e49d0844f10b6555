// Reads the file that data/README.md describes.
#pragma once

#include <stdint.h>

enum { PIXELS = 8 * 8, MAX_INK = 16, DIGITS = 10 };

typedef struct {
    uint8_t pixels[PIXELS];
    uint8_t digit;
} Image;

// Returns the file's images, for the caller to free, and stores how many there are. Exits,
// naming the line and field, if the file is malformed.
Image *read_images(const char *path, int64_t *count);
