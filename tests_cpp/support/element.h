// Single elements of any numeric or bool dtype, as doubles.
#pragma once

double loadElement(int dtype, const void *address);

// The half types take only values that they hold exactly: zero, or a normal number.
void storeElement(int dtype, void *address, double value);
