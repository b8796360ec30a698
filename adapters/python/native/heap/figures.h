/* The figures of Python's allocator for small objects. */
#ifndef HCEN_PYTHON_FIGURES_H
#define HCEN_PYTHON_FIGURES_H

#include "adapters/python/native/heap/census.h"

void measure_heap(const census_totals *last, hcen_heap_sizes *sizes);

#endif
