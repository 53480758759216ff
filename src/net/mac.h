// Ethernet addresses.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SS_MAC_TEXT = 18 };

typedef struct {
    uint8_t bytes[6];
} ss_mac;

// Accepts exactly six groups of one or two hex digits, joined by colons.
bool ss_mac_parse(const char *text, ss_mac *mac);

// Writes SS_MAC_TEXT bytes.
void ss_mac_format(char *out, ss_mac mac);
