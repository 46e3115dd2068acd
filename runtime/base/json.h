// Writing JSON.
#pragma once

#include <stdio.h>

// Writes `text` as a JSON string. Bytes that are not UTF-8 become U+FFFD.
void json_write_string(FILE *output, const char *text);
