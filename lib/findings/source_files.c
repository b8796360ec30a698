#include "lib/findings/source_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/hash.h"
#include "lib/findings/quotable.h"
#include "lib/profile/naming.h"

enum { LARGEST_SOURCE_FILE = 32 << 20, LONGEST_QUOTE = 200 };
/* The search of a project's packages stops at this depth, or this many. */
enum { PACKAGE_DEPTH = 3, MOST_FOLDERS = 2000 };
/* A checkout writes a profile and its sources within this many seconds. */
enum { SAME_TIME = 2 };

typedef struct hcen_source_file {
  struct hcen_source_file *next;
  const char *name, *hash; /* As the profile has them; no hash is "". */
  hcen_buffer text;        /* Empty if the file is not at hand. */
} source_file;

typedef struct search {
  hcen_source_files *sources;
  source_file *file;
  bool is_vouched_for; /* The user named this folder. */
  bool saw_changed;
  size_t folders_left;
} search;

void hcen_source_files_free(hcen_source_files *sources) {
  while (sources->files) {
    source_file *file = sources->files;
    sources->files = file->next;
    hcen_buffer_free(&file->text);
    free(file);
  }
}

static bool read_regular_file(const char *path, struct stat *status,
                              hcen_buffer *text) {
  if (stat(path, status) != 0 || !S_ISREG(status->st_mode) ||
      status->st_size == 0 || status->st_size > LARGEST_SOURCE_FILE) {
    return false;
  }
  int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW);
  if (descriptor < 0) return false;
  size_t size = (size_t)status->st_size;
  bool whole = hcen_buffer_reserve(text, size) &&
               read(descriptor, text->bytes, size) == status->st_size;
  if (whole) text->length = size;
  close(descriptor);
  return whole;
}

/* With no hash, a file must at least be no newer than the profile. */
static bool is_as_recorded(const search *looking, const struct stat *status) {
  const source_file *file = looking->file;
  if (*file->hash) {
    char hash[17];
    (void)snprintf(hash, sizeof hash, "%016" PRIx64,
                   hcen_hash(file->text.bytes, file->text.length, 0));
    return strcmp(hash, file->hash) == 0;
  }
  struct stat profile;
  const char *path = looking->sources->profile_path;
  return looking->is_vouched_for || !path || stat(path, &profile) != 0 ||
         status->st_mtime <= profile.st_mtime + SAME_TIME;
}

/* `length` bytes of `folder`, which may be NULL, are put before `name`. */
static bool read_from(search *looking, const char *folder, size_t length,
                      const char *name) {
  char path[PATH_MAX], resolved[PATH_MAX];
  struct stat status;
  if (!folder || length >= PATH_MAX ||
      snprintf(path, sizeof path, "%.*s%s%s", (int)length, folder,
               length ? "/" : "", name) >= PATH_MAX ||
      !realpath(path, resolved) ||
      !hcen_is_quotable(resolved, looking->sources->given_folder) ||
      !read_regular_file(resolved, &status, &looking->file->text)) {
    return false;
  }
  if (is_as_recorded(looking, &status)) return true;
  looking->saw_changed = true;
  looking->file->text.length = 0;
  return false;
}

static bool read_in(search *looking, const char *folder, const char *name) {
  return read_from(looking, folder, folder ? strlen(folder) : 0, name);
}

/* The given folder may stand for any folder along the name. */
static bool read_under_given(search *looking) {
  bool found = false;
  looking->is_vouched_for = true;
  for (const char *rest = looking->file->name; rest && *rest && !found;
       rest = strchr(rest + 1, '/')) {
    found = read_in(looking, looking->sources->given_folder, rest);
  }
  looking->is_vouched_for = false;
  return found;
}

/* A program is mostly built beside its sources, or in a folder below them. */
static bool read_above_program(search *looking) {
  const hcen_source_files *sources = looking->sources;
  if (!sources->job) return false;
  bool is_relative = sources->job[0] != '/' && sources->run_folder;
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s%s%s",
                 is_relative ? sources->run_folder : "", is_relative ? "/" : "",
                 sources->job);
  for (size_t length = strlen(path); length > 0; length--) {
    if (path[length] == '/' &&
        read_from(looking, path, length, looking->file->name)) {
      return true;
    }
  }
  return false;
}

/* Each package of a project names its files from its own folder. */
static bool read_in_packages(search *looking, const char *folder, int depth) {
  DIR *listing = folder && depth > 0 ? opendir(folder) : NULL;
  if (!listing) return false;
  bool found = false;
  for (const struct dirent *entry;
       !found && looking->folders_left > 0 && (entry = readdir(listing));) {
    char path[PATH_MAX];
    if (entry->d_name[0] == '.' ||
        (entry->d_type != DT_DIR && entry->d_type != DT_UNKNOWN) ||
        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name) >=
            PATH_MAX) {
      continue;
    }
    looking->folders_left--;
    found = read_in(looking, path, looking->file->name) ||
            read_in_packages(looking, path, depth - 1);
  }
  closedir(listing);
  return found;
}

static bool read_beside_profile(search *looking) {
  const char *profile = looking->sources->profile_path;
  const char *slash = profile ? strrchr(profile, '/') : NULL;
  return slash && read_from(looking, profile, (size_t)(slash - profile),
                            looking->file->name);
}

static bool read_somewhere(search *looking, const char *build_folder) {
  const hcen_source_files *sources = looking->sources;
  const char *name = looking->file->name;
  if (read_under_given(looking)) return true;
  if (name[0] == '/') return read_in(looking, "", name);
  if (read_in(looking, build_folder, name) ||
      read_in(looking, sources->run_folder, name) ||
      read_above_program(looking) || read_in(looking, "", name) ||
      read_beside_profile(looking)) {
    return true;
  }
  /* Only a hash can tell one package's Main from another's. */
  return *looking->file->hash &&
         (read_in_packages(looking, sources->given_folder, PACKAGE_DEPTH) ||
          read_in_packages(looking, ".", PACKAGE_DEPTH));
}

static source_file *file_of(hcen_source_files *sources,
                            const hcen_identity *identity) {
  const char *name = hcen_identity_field(identity, "file");
  const char *hash = hcen_identity_field(identity, "source_hash");
  if (!hash) hash = "";
  for (source_file *file = sources->files; file; file = file->next) {
    if (strcmp(file->name, name) == 0 && strcmp(file->hash, hash) == 0) {
      return file;
    }
  }
  source_file *file = calloc(1, sizeof *file);
  if (!file) return NULL;
  *file = (source_file){.next = sources->files, .name = name, .hash = hash};
  sources->files = file;
  search looking = {
      .sources = sources, .file = file, .folders_left = MOST_FOLDERS};
  if (!read_somewhere(&looking, hcen_identity_field(identity, "directory")) &&
      looking.saw_changed) {
    sources->changed = name;
  }
  return file;
}

bool hcen_quote_line(hcen_source_files *sources, const hcen_identity *identity,
                     char **text) {
  *text = NULL;
  source_file *file = file_of(sources, identity);
  if (!file) return false;
  const char *line = hcen_buffer_text(&file->text);
  for (uint64_t left = hcen_identity_line(identity); line && left > 1; left--) {
    line = strchr(line, '\n');
    if (line) line++;
  }
  if (!line) return true;
  line += strspn(line, " \t");
  size_t length = strcspn(line, "\r\n");
  if (length == 0) return !file->text.failed;
  *text = strndup(line, length < LONGEST_QUOTE ? length : LONGEST_QUOTE);
  return *text != NULL;
}
