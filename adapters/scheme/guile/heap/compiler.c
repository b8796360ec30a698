#include "adapters/scheme/guile/heap/compiler.h"

#include <string.h>

#include "adapters/scheme/guile/heap/marker.h"
#include "adapters/scheme/guile/memory.h"
#include "adapters/scheme/guile/threads/frames.h"

static hcen_word_table compilers_blocks;

bool hcen_guile_is_compilers(const void *block) {
  return hcen_blocks_have(&compilers_blocks, block);
}

static bool is_from(const hcen_guile_image *image, const char *name) {
  const char *own = image ? hcen_line_table_own_file(&image->lines) : NULL;
  return own && strcmp(own, name) == 0;
}

/* ---- While it runs ---- */

static bool is_compile_file(const hcen_guile_image *image, uintptr_t address) {
  static hcen_guile_function function;
  if (!function.start && is_from(image, "system/base/compile.scm"))
    function = hcen_guile_function_named(image, "compile-file");
  return address - function.start < function.end - function.start;
}

/* A program that calls `compile-file` itself is profiled as it does. */
static bool is_called_by_loader(hcen_guile_frame frame) {
  hcen_guile_to_caller(&frame);
  const hcen_guile_image *image = hcen_guile_find_image(frame.address);
  return !image || is_from(image, "ice-9/boot-9.scm");
}

static bool still_has_frame(const struct scm_vm *vm, size_t height,
                            uintptr_t return_address) {
  const union scm_vm_stack_element *frame = vm->stack_top - height;
  return height && frame >= vm->fp &&
         (uintptr_t)SCM_FRAME_VIRTUAL_RETURN_ADDRESS(frame) == return_address;
}

/* The compiler's stack is shallow at first, and is remembered from then on. It
 * runs the modules that a file imports, and those are the program. */
bool hcen_guile_is_compiling(hcen_guile_thread *thread) {
  enum { MOST_FRAMES = 128 };
  const struct scm_vm *vm = &thread->interrupt.thread->vm;
  hcen_guile_frame frame = hcen_guile_innermost(vm);
  hcen_guile_to_caller(&frame);
  for (int i = 0; i < MOST_FRAMES; i++, hcen_guile_to_caller(&frame)) {
    if (!hcen_guile_is_frame(&frame)) return false;
    const hcen_guile_image *image = hcen_guile_find_image(frame.address);
    if (image && image->origin != HCEN_GUILE_RUNTIME) return false;
    if (!is_compile_file(image, frame.address) || !is_called_by_loader(frame))
      continue;
    thread->compiling.height = (size_t)(vm->stack_top - frame.fp);
    thread->compiling.return_address =
        (uintptr_t)SCM_FRAME_VIRTUAL_RETURN_ADDRESS(frame.fp);
    return true;
  }
  return still_has_frame(vm, thread->compiling.height,
                         thread->compiling.return_address);
}

/* ---- Its modules ---- */

typedef struct compiler_search {
  const hcen_guile_modules *modules;
  /* Modules, their interfaces and their files, by address: one if they are the
   * compiler's. */
  hcen_word_table parts;
  hcen_word_table programs_blocks;
  bool has_failed;
} compiler_search;

static bool is_part(const compiler_search *search, uintptr_t address) {
  return address && hcen_word_get(&search->parts, address);
}

static void set_part(compiler_search *search, const hcen_guile_module *module,
                     bool is_compilers) {
  uintptr_t addresses[] = {SCM_UNPACK(module->object),
                           SCM_UNPACK(module->interface),
                           (uintptr_t)module->file};
  for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++)
    if (addresses[i])
      search->has_failed |=
          !hcen_word_set(&search->parts, addresses[i], is_compilers);
}

static bool may_be_compilers(const hcen_guile_module *module) {
  return module->file && module->origin == HCEN_GUILE_RUNTIME &&
         (strstr(module->file->path, "/3.0/language/") ||
          strstr(module->file->path, "/3.0/system/"));
}

static void keep_imports(compiler_search *search, SCM importer) {
  const hcen_guile_modules *modules = search->modules;
  for (SCM rest = hcen_guile_module_imports(importer); scm_is_pair(rest);
       rest = SCM_CDR(rest)) {
    if (scm_is_eq(SCM_CAR(rest), hcen_guile_core_interface())) continue;
    for (size_t i = 0; i < modules->count; i++) {
      const hcen_guile_module *module = &modules->items[i];
      if (!module->file || !is_part(search, SCM_UNPACK(module->object)) ||
          !hcen_guile_is_interface_of(SCM_CAR(rest), module->object))
        continue;
      set_part(search, module, false);
      if (!search->has_failed) keep_imports(search, module->object);
    }
  }
}

/* Loading a file leaves an empty module behind, with a made-up name. */
static void add_empty_modules(compiler_search *search) {
  const hcen_guile_modules *modules = search->modules;
  size_t files = 0;
  for (size_t i = 0; i < modules->count; i++)
    files += is_part(search, SCM_UNPACK(modules->items[i].object));
  for (size_t i = 0; files && i < modules->count; i++) {
    const hcen_guile_module *module = &modules->items[i];
    SCM variables = SCM_MODULE_OBARRAY(module->object);
    if (module->file || !SCM_HASHTABLE_P(variables) ||
        SCM_HASHTABLE_N_ITEMS(variables) ||
        !scm_is_pair(hcen_guile_module_imports(module->object)) ||
        hcen_guile_is_top_module(module->object))
      continue;
    set_part(search, module, true);
    files--;
  }
}

static bool find_parts(compiler_search *search) {
  const hcen_guile_modules *modules = search->modules;
  bool is_loaded = false;
  for (size_t i = 0; i < modules->count; i++) {
    const hcen_guile_module *module = &modules->items[i];
    if (!may_be_compilers(module)) continue;
    set_part(search, module, true);
    is_loaded |= strstr(module->file->path, "/language/tree-il.scm") != NULL;
  }
  for (size_t i = 0; is_loaded && i < modules->count; i++)
    if (!may_be_compilers(&modules->items[i]))
      keep_imports(search, modules->items[i].object);
  if (is_loaded) add_empty_modules(search);
  return is_loaded;
}

/* ---- Its blocks ---- */

static bool may_be_programs(const void *search, const void *address) {
  return !is_part(search, (uintptr_t)address);
}

static bool is_not_programs(const void *context, const void *address) {
  const compiler_search *search = context;
  return !hcen_blocks_have(&search->programs_blocks, address);
}

static void mark(compiler_search *search, bool of_compiler) {
  hcen_guile_marker marker = {
      .blocks = of_compiler ? &compilers_blocks : &search->programs_blocks,
      .admits = of_compiler ? is_not_programs : may_be_programs,
      .context = search};
  for (size_t i = 0; i < search->modules->count; i++) {
    scm_t_bits module = SCM_UNPACK(search->modules->items[i].object);
    if (is_part(search, module) == of_compiler)
      hcen_guile_mark_words(&marker, &module, 1);
  }
  size_t count;
  hcen_guile_image *const *images = hcen_guile_images(&count);
  for (size_t i = 0; i < count; i++)
    if (is_part(search, (uintptr_t)images[i]->file) == of_compiler)
      hcen_guile_mark_constants(&marker, images[i]);
  search->has_failed |= !hcen_guile_finish_marking(&marker);
}

static void *mark_with_lock(void *search) {
  mark(search, false);
  mark(search, true);
  return NULL;
}

static size_t count_loaded_files(void) {
  size_t count, files = 0;
  hcen_guile_image *const *images = hcen_guile_images(&count);
  for (size_t i = 0; i < count; i++) files += !images[i]->is_evaluated;
  return files;
}

void hcen_guile_find_compiler(const hcen_guile_modules *modules) {
  static size_t known_files;
  size_t files = count_loaded_files();
  if (files == known_files) return;
  known_files = files;
  hcen_word_table_clear(&compilers_blocks);
  compiler_search search = {.modules = modules,
                            .has_failed = modules->incomplete};
  if (find_parts(&search)) GC_call_with_alloc_lock(mark_with_lock, &search);
  if (search.has_failed) hcen_word_table_clear(&compilers_blocks);
  hcen_word_table_clear(&search.parts);
  hcen_word_table_clear(&search.programs_blocks);
}
