#include "cli/argument_files.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

// Whether the text gives the words in `expected`, each of which is followed by a bar.
static bool splits_into(const char *text, const char *expected) {
    AUTO_FREE char *copy = format_text("%s", text);
    AUTO_FREE char *joined = allocate_zeroed(strlen(text) + 2);
    Words words = {0};
    words_from_text(&words, copy);
    char *end = joined;
    for (size_t i = 0; i < words.count; i++)
        end = stpcpy(stpcpy(end, words.items[i]), "|");
    free(words.items);
    return strcmp(joined, expected) == 0;
}

UNIT_TEST(any_white_space_and_line_end_separates) {
    CU_ASSERT(splits_into("", ""));
    CU_ASSERT(splits_into(" a\tb\r\n\r\nc\rd\fe", "a|b|c|d|e|"));
    CU_ASSERT(splits_into("\xEF\xBB\xBF-ea\n", "-ea|"));
}

UNIT_TEST(quotes_keep_white_space_and_may_be_part_of_a_word) {
    CU_ASSERT(splits_into("-Da=\"b c\"d 'e \"f\"' \"\"", "-Da=b cd|e \"f\"||"));
    CU_ASSERT(splits_into("\"open to the end\r\nnext", "open to the end|next|"));
}

UNIT_TEST(backslashes_escape_only_inside_quotes) {
    CU_ASSERT(splits_into("a\\tb \"a\\tb\\\\\\\"\"", "a\\tb|a\tb\\\"|"));
    CU_ASSERT(splits_into("\"a:\\\r\n    b\" \"c\\", "a:b|c|"));
}

UNIT_TEST(comments_run_to_the_end_of_the_line) {
    CU_ASSERT(splits_into("# a 'b\nc # d\r\n\"#e\" #", "c|#e|"));
    CU_ASSERT(splits_into("a#b\nc", "a|c|"));
}
