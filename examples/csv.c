#include "csv.h"

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fail.h"

enum { FIELDS = PIXELS + 1 };

typedef struct {
    FILE *file;
    const char *path;
    long line;
    int next;  // The first character not yet consumed.
} Reader;

static void advance(Reader *reader) {
    reader->next = getc(reader->file);
    if (ferror(reader->file)) fail("cannot read %s: %s", reader->path, strerror(errno));
}

static bool consume(Reader *reader, int character) {
    if (reader->next != character) return false;
    advance(reader);
    return true;
}

// Lines may end in LF, CRLF or CR.
static bool consume_line_end(Reader *reader) {
    const bool carriage_return = consume(reader, '\r');
    if (!consume(reader, '\n') && !carriage_return) return false;
    reader->line++;
    return true;
}

static bool at_line_end(const Reader *reader) {
    return reader->next == '\r' || reader->next == '\n' || reader->next == EOF;
}

// Reads a number and the comma after it. Fields count from 1.
static uint8_t read_field(Reader *reader, int field, int largest) {
    const bool has_digits = isdigit(reader->next);
    int value = 0;
    for (; isdigit(reader->next) && value <= largest; advance(reader)) {
        value = 10 * value + (reader->next - '0');
    }
    if (!has_digits || value > largest || !(reader->next == ',' || at_line_end(reader))) {
        fail("%s:%ld: field %d must be a whole number from 0 to %d", reader->path, reader->line,
             field, largest);
    }
    const bool more_follow = consume(reader, ',');
    if (more_follow != (field < FIELDS)) {
        fail("%s:%ld: a line must have %d fields, but this one %s field %d", reader->path,
             reader->line, FIELDS, more_follow ? "goes on after" : "ends at", field);
    }
    return (uint8_t)value;
}

static Image read_image(Reader *reader) {
    Image image;
    for (int i = 0; i < PIXELS; i++) image.pixels[i] = read_field(reader, i + 1, MAX_INK);
    image.digit = read_field(reader, FIELDS, DIGITS - 1);
    return image;
}

// Spreadsheets put this mark at the start of a UTF-8 file.
static void skip_byte_order_mark(Reader *reader) {
    if (consume(reader, 0xEF) && !(consume(reader, 0xBB) && consume(reader, 0xBF))) {
        fail("%s is not a CSV file", reader->path);
    }
}

Image *read_images(const char *path, int64_t *count) {
    Reader reader = {.file = fopen(path, "rb"), .path = path, .line = 1};
    if (!reader.file) fail("cannot open %s: %s", path, strerror(errno));
    advance(&reader);
    skip_byte_order_mark(&reader);

    Image *images = NULL;
    size_t length = 0, capacity = 0;
    while (reader.next != EOF) {
        if (consume_line_end(&reader)) continue;
        if (length == capacity) {
            capacity = capacity ? 2 * capacity : 1024;
            images = realloc(images, capacity * sizeof *images);
            if (!images) fail("out of memory reading %s", path);
        }
        images[length++] = read_image(&reader);
    }
    fclose(reader.file);
    *count = (int64_t)length;
    return images;
}
