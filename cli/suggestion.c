// Nearness is the number of letters to add, drop, replace or swap, whatever their case.
#include "cli/suggestion.h"

#include "runtime/base/errors.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 63, LETTERS_PER_MISTAKE = 3, MOST_MISTAKES = 3 };

static size_t smaller(size_t first, size_t second) {
    return first < second ? first : second;
}

static bool same_letter(char first, char second) {
    return tolower((unsigned char)first) == tolower((unsigned char)second);
}

static size_t edit_distance(const char *from, size_t from_length, const char *to, size_t to_length) {
    uint8_t costs[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= from_length; i++) {
        for (size_t j = 0; j <= to_length; j++) {
            size_t cost = i + j;
            if (i && j)
                cost = smaller(smaller(costs[i - 1][j], costs[i][j - 1]) + 1,
                               costs[i - 1][j - 1] + !same_letter(from[i - 1], to[j - 1]));
            if (i > 1 && j > 1 && same_letter(from[i - 1], to[j - 2]) && same_letter(from[i - 2], to[j - 1]))
                cost = smaller(cost, costs[i - 2][j - 2] + 1);
            costs[i][j] = (uint8_t)cost;
        }
    }
    return costs[from_length][to_length];
}

void suggestion_consider(Suggestion *suggestion, const char *name) {
    size_t word_length = strcspn(suggestion->word, "="), name_length = strcspn(name, "=");
    if (word_length > LONGEST_NAME || name_length > LONGEST_NAME)
        return;
    size_t distance = edit_distance(suggestion->word, word_length, name, name_length);
    if (distance > smaller(word_length / LETTERS_PER_MISTAKE, MOST_MISTAKES))
        return;
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

const char *suggestion_text(const Suggestion *suggestion, const char *advice) {
    return suggestion->best ? format_text("did you mean %s?", suggestion->best) : advice;
}
