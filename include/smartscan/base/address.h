// IPv4 addresses, held in host byte order.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SS_ADDRESS_TEXT = 16 };

// Accepts exactly a dotted quad. Leading zeros are refused: tools disagree on their base.
bool ss_address_parse(const char *text, uint32_t *address);

// Writes a terminated dotted quad into SS_ADDRESS_TEXT bytes and returns its end.
char *ss_address_format(char *out, uint32_t address);

// Writes up to 20 decimal digits, unterminated, and returns their end. Rows are written by the
// million, and printf would be most of their cost.
char *ss_decimal_format(char *out, uint64_t value);

// An AS number, with or without "AS" before it. NULL is none.
bool ss_as_number_parse(const char *text, uint32_t *number);
