#pragma once

#include "predictor.h"
#include "smartscan/plan/school.h"

void school_add(ss_school *school, cell_kind kind, const example *row);
