#pragma once

// For people: such as "45 s", "12 min" or "3.5 days".
char *format_duration(double seconds);
