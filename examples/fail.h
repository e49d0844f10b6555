// How the example stops when something goes wrong.
#pragma once

// Prints a printf-style message to stderr and exits with a failure status.
_Noreturn void fail(const char *format, ...);

// Fails with the library's own message if a call on this thread was refused.
void check_library(void);
