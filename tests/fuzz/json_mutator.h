// Changes to bytes seldom leave JSON valid, and so seldom reach the code that reads its members.
#pragma once

#include <stddef.h>

// Replaces, repeats or drops one value in any JSON that the text holds. Returns the new size, or 0
// when it made no change.
size_t json_mutate(char *text, size_t size, size_t room, unsigned seed);
