#include "csv.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fail.h"

enum { FIELDS = PIXELS + 1, LONGEST_FILE = 1 << 26 };

static const char SEPARATORS[] = ",; \t\"";
static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static char *read_text(const char *path) {
    FILE *file = fopen(path, "rb");
    char *text = calloc(LONGEST_FILE + 1, 1);
    if (!file || !text) fail("cannot open %s: %s", path, strerror(errno));
    const size_t length = fread(text, 1, LONGEST_FILE, file);
    if (ferror(file)) fail("cannot read %s: %s", path, strerror(errno));
    if (!feof(file)) fail("%s is too long; the limit is 64 MiB", path);
    if (strlen(text) != length) fail("%s is not UTF-8 text", path);
    fclose(file);
    return text;
}

// Returns the number of fields, which is 0 for a blank line.
static int parse_image(char *text, Image *image, const char *path, long line) {
    int count = 0;
    for (char *field = strtok(text, SEPARATORS); field; field = strtok(NULL, SEPARATORS)) {
        const int largest = count < PIXELS ? MAX_INK : DIGITS - 1;
        char *end;
        const double value = strtod(field, &end);
        if (count < FIELDS && (*end || !(value >= 0 && value <= largest) || value != (int)value)) {
            fail("%s:%ld: field %d is '%.20s'; it must be a whole number from 0 to %d", path, line,
                 count + 1, field, largest);
        }
        if (count < FIELDS) *(count < PIXELS ? &image->pixels[count] : &image->digit) = (uint8_t)value;
        count++;
    }
    if (count != 0 && count != FIELDS) {
        fail("%s:%ld: the line has %d numbers; it must have %d", path, line, count, FIELDS);
    }
    return count;
}

Image *read_images(const char *path, int64_t *count) {
    char *const text = read_text(path);
    char *next = text + (strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0);
    // Each field takes at least a byte.
    Image *images = calloc(strlen(text) / FIELDS + 1, sizeof *images);
    if (!images) fail("out of memory reading %s", path);
    *count = 0;
    for (long line = 1; *next; line++) {
        char *const start = next, *const end = start + strcspn(start, "\r\n");
        next = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
        *end = '\0';
        *count += parse_image(start, &images[*count], path, line) != 0;
    }
    free(text);
    return images;
}
