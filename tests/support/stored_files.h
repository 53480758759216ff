// Files that an earlier release wrote; see tests/fixtures/README.md.
#pragma once

// A path in an unpacked copy of them. The string lives until exit.
const char *fixture_path(const char *relative);
