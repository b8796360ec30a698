#include "lib/record/declarations.h"

#include <string.h>

#include "lib/base/memory.h"

static const hcen_value_column default_values[] = {
    {"bytes", "bytes", HCEN_LEVEL}, {"objects", "count", HCEN_LEVEL}};

static bool is_valid_name(const char *name) {
  return name && name[0] && strnlen(name, HCEN_MAX_TEXT + 1) <= HCEN_MAX_TEXT;
}

/* Allocates a struct that ends in a copy of `name`. */
static void *new_named(hcen_recorder *recorder, size_t size, size_t name_offset,
                       const char *name) {
  size_t name_size = strlen(name) + 1;
  char *named = hcen_allocate(&recorder->config.allocator, size + name_size);
  if (named) memcpy(named + name_offset, name, name_size);
  return named;
}

static void free_named(hcen_recorder *recorder, void *named, size_t size,
                       const char *name) {
  hcen_release(&recorder->config.allocator, named, size + strlen(name) + 1);
}

static const char *domain_problem(const hcen_recorder *recorder,
                                  const hcen_domain_config *config) {
  if (!is_valid_name(config->name)) return "it needs `size` and a name";
  for (hcen_domain *other = recorder->last_domain; other;
       other = other->previous) {
    if (strcmp(other->name, config->name) == 0) return "the name is taken";
  }
  if (recorder->writer.dictionary.domain_count == HCEN_MAX_DECLARATIONS) {
    return "there are too many domains";
  }
  return NULL;
}

hcen_domain *hcen_declare_domain(hcen_recorder *recorder,
                                 const hcen_domain_config *host_config) {
  if (!hcen_is_recording(recorder)) return NULL;
  hcen_domain_config config;
  hcen_copy_sized(&config, sizeof config, host_config);
  const char *problem = domain_problem(recorder, &config);
  if (problem) {
    hcen_recorder_refuse(recorder, "cannot declare domain '%.100s': %s",
                         config.name ? config.name : "", problem);
    return NULL;
  }
  hcen_domain *domain = new_named(recorder, sizeof *domain,
                                  offsetof(hcen_domain, name), config.name);
  hcen_dictionary *dictionary = &recorder->writer.dictionary;
  if (!domain ||
      !hcen_define_domain(dictionary, config.name, config.addresses)) {
    free_named(recorder, domain, sizeof *domain, config.name);
    hcen_recorder_starve(recorder);
    return NULL;
  }
  domain->recorder = recorder;
  domain->previous = recorder->last_domain;
  domain->number = (uint32_t)dictionary->domain_count - 1;
  domain->describe = config.describe;
  domain->context = config.context;
  domain->address_offset = config.addresses ? config.address_offset : 0;
  recorder->last_domain = domain;
  return domain;
}

static const char *column_problem(const hcen_recorder *recorder,
                                  const hcen_series_config *config) {
  if (config->key_count > HCEN_MAX_KEY_COLUMNS ||
      config->value_count > HCEN_MAX_VALUE_COLUMNS) {
    return "it has too many columns";
  }
  if ((config->key_count && !config->keys) || !config->values) {
    return "its columns are missing";
  }
  for (size_t i = 0; i < config->key_count; i++) {
    const hcen_key_column *key = &config->keys[i];
    if (!is_valid_name(key->name)) return "a key column has no name";
    if (key->domain && key->domain->recorder != recorder) {
      return "a key's domain belongs to another recorder";
    }
  }
  for (size_t i = 0; i < config->value_count; i++) {
    const hcen_value_column *value = &config->values[i];
    if (!is_valid_name(value->name) || !is_valid_name(value->unit) ||
        (unsigned)value->kind > HCEN_CUMULATIVE) {
      return "a value column lacks a name, a unit or a kind";
    }
  }
  return NULL;
}

static const char *series_problem(const hcen_recorder *recorder,
                                  const hcen_series_config *config) {
  if (!is_valid_name(config->name)) return "it needs `size` and a name";
  for (hcen_series *other = recorder->last_series; other;
       other = other->previous) {
    if (strcmp(other->name, config->name) == 0) return "the name is taken";
  }
  if (recorder->writer.dictionary.series_count == HCEN_MAX_DECLARATIONS) {
    return "there are too many series";
  }
  return column_problem(recorder, config);
}

static bool define_series(hcen_recorder *recorder,
                          const hcen_series_config *config) {
  hcen_series_shape shape = {.key_count = config->key_count,
                             .value_count = config->value_count,
                             .values = config->values};
  for (size_t i = 0; i < config->key_count; i++) {
    const hcen_key_column *key = &config->keys[i];
    shape.key_names[i] = key->name;
    shape.key_domains[i] = key->domain ? key->domain->number : HCEN_PATH_COLUMN;
  }
  return hcen_define_series(&recorder->writer.dictionary, config->name, &shape);
}

hcen_series *hcen_declare_series(hcen_recorder *recorder,
                                 const hcen_series_config *host_config) {
  if (!hcen_is_recording(recorder)) return NULL;
  hcen_series_config config;
  hcen_copy_sized(&config, sizeof config, host_config);
  if (config.value_count == 0) {
    config.values = default_values;
    config.value_count = HCEN_COUNT_OF(default_values);
  }
  const char *problem = series_problem(recorder, &config);
  if (problem) {
    hcen_recorder_refuse(recorder, "cannot declare series '%.100s': %s",
                         config.name ? config.name : "", problem);
    return NULL;
  }
  hcen_series *series = new_named(recorder, sizeof *series,
                                  offsetof(hcen_series, name), config.name);
  if (!series || !define_series(recorder, &config)) {
    free_named(recorder, series, sizeof *series, config.name);
    hcen_recorder_starve(recorder);
    return NULL;
  }
  series->recorder = recorder;
  series->previous = recorder->last_series;
  series->number = (uint32_t)recorder->writer.dictionary.series_count - 1;
  series->key_count = config.key_count;
  for (size_t i = 0; i < config.key_count; i++) {
    series->key_domains[i] = config.keys[i].domain;
  }
  series->value_count = config.value_count;
  series->has_default_values = config.values == default_values;
  recorder->last_series = series;
  return series;
}

hcen_domain *hcen_heap_domain(hcen_recorder *recorder) {
  if (!recorder) return NULL;
  if (!recorder->heap_domain) {
    hcen_domain_config domain = {.size = sizeof domain,
                                 .name = "object",
                                 .describe = recorder->config.describe,
                                 .context = recorder->config.context};
    recorder->heap_domain = hcen_declare_domain(recorder, &domain);
  }
  return recorder->heap_domain;
}

hcen_series *hcen_find_or_declare_series(hcen_recorder *recorder,
                                         const hcen_series_config *config) {
  for (hcen_series *series = recorder->last_series; series;
       series = series->previous) {
    if (strcmp(series->name, config->name) == 0 &&
        series->key_count == config->key_count &&
        series->value_count == (config->value_count
                                    ? config->value_count
                                    : HCEN_COUNT_OF(default_values))) {
      return series;
    }
  }
  return hcen_declare_series(recorder, config);
}

hcen_census *hcen_begin_holders(hcen_recorder *recorder) {
  hcen_key_column keys[] = {{"object", hcen_heap_domain(recorder)},
                            {"chain", NULL}};
  if (!keys[0].domain) return NULL;
  hcen_series_config series = {
      .size = sizeof series, .name = "holders", .keys = keys, .key_count = 2};
  return hcen_begin(hcen_find_or_declare_series(recorder, &series));
}

static hcen_series *declare_heap(hcen_recorder *recorder) {
  hcen_key_column key = {"object", hcen_heap_domain(recorder)};
  hcen_series_config series = {
      .size = sizeof series, .name = "heap", .keys = &key, .key_count = 1};
  return key.domain ? hcen_declare_series(recorder, &series) : NULL;
}

hcen_census *hcen_begin_heap(hcen_recorder *recorder) {
  if (!recorder) return NULL;
  if (!recorder->heap_series) recorder->heap_series = declare_heap(recorder);
  return hcen_begin(recorder->heap_series);
}

hcen_series *hcen_series_numbered(const hcen_recorder *recorder,
                                  uint32_t number) {
  hcen_series *series = recorder->last_series;
  while (series && series->number != number) series = series->previous;
  return series;
}

void hcen_declarations_free(hcen_recorder *recorder) {
  while (recorder->last_series) {
    hcen_series *series = recorder->last_series;
    recorder->last_series = series->previous;
    free_named(recorder, series, sizeof *series, series->name);
  }
  while (recorder->last_domain) {
    hcen_domain *domain = recorder->last_domain;
    recorder->last_domain = domain->previous;
    free_named(recorder, domain, sizeof *domain, domain->name);
  }
}
