// Finding the name that a mistyped word was meant to be.
#pragma once

#include <stddef.h>

// Start with only `word` set. Anything from an "=" on is no part of the name.
typedef struct Suggestion {
    const char *word;
    const char *best; // or NULL
    size_t distance;
} Suggestion;

// `name` must outlive the suggestion.
void suggestion_consider(Suggestion *suggestion, const char *name);
// "did you mean NAME?" if a name is near enough, and otherwise `advice`.
const char *suggestion_text(const Suggestion *suggestion, const char *advice);
