// Words are separated by white space, and either kind of quotes keeps it inside a word. A file also has
// comments, and inside quotes escapes and continued lines. No word is longer than its source, so each is
// written over the text, which is then kept for the life of the process.
#include "cli/argument_files.h"

#include "runtime/base/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WHITE_SPACE " \t\n\r\f"
#define LINE_ENDS "\n\r"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct Scanner {
    char *input, *output;
} Scanner;

// The input is just after a backslash inside quotes.
static void copy_escape(Scanner *scanner) {
    char character = *scanner->input;
    switch (character) {
    case '\0': return;
    case '\n':
    case '\r': scanner->input += strspn(scanner->input, WHITE_SPACE); return;
    case 'n': character = '\n'; break;
    case 'r': character = '\r'; break;
    case 't': character = '\t'; break;
    case 'f': character = '\f'; break;
    default: break;
    }
    scanner->input++;
    *scanner->output++ = character;
}

// Copies up to the closing quote, and returns whether there is one. In a file, the end of the line closes the
// quotes too.
static bool copy_quoted(Scanner *scanner, char quote, bool is_file) {
    while (*scanner->input && !(is_file && strchr(LINE_ENDS, *scanner->input))) {
        char character = *scanner->input++;
        if (character == quote)
            return true;
        if (is_file && character == '\\')
            copy_escape(scanner);
        else
            *scanner->output++ = character;
    }
    return false;
}

// Returns whether all quotes were closed.
static bool split(Words *words, char *text, bool is_file) {
    bool quotes_match = true;
    for (char *next = text + strspn(text, WHITE_SPACE); *next; next += strspn(next, WHITE_SPACE)) {
        Scanner scanner = {next, next};
        while (*scanner.input && !strchr(WHITE_SPACE, *scanner.input) &&
               !(is_file && *scanner.input == '#')) {
            char character = *scanner.input++;
            if (character == '"' || character == '\'')
                quotes_match &= copy_quoted(&scanner, character, is_file);
            else
                *scanner.output++ = character;
        }
        if (scanner.input > next)
            VECTOR_PUSH(*words, next);
        next = scanner.input;
        if (*next == '#')
            next += strcspn(next, LINE_ENDS);
        next += *next != '\0';
        *scanner.output = '\0';
    }
    return quotes_match;
}

void words_from_text(Words *words, char *text) {
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    split(words, text, true);
}

void words_from_file(Words *words, const char *path) {
    size_t length = 0;
    char *text = file_read_all(path, &length);
    if (!text)
        fail("cannot read the argument file %s: %s", path, strerror(errno));
    if (strlen(text) != length)
        fail("the argument file %s has NUL bytes; if it is in UTF-16, save it as UTF-8", path);
    words_from_text(words, text);
}

void words_from_environment(Words *words, const char *variable, const char *prefix) {
    const char *value = getenv(variable);
    if (!value)
        return;
    fprintf(stderr, "%sPicked up %s: %s\n", prefix, variable, value);
    if (!split(words, format_text("%s", value), false))
        fail("%s has a quote that is not closed", variable);
}
