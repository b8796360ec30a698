/* Making way for a new profile. Each call prints why it failed, and returns the
 * exit status. */
#ifndef HCEN_TOOL_EARLIER_PROFILE_H
#define HCEN_TOOL_EARLIER_PROFILE_H

#include "lib/record/naming.h"

typedef struct earlier_profile {
  char
      path[HCEN_FILE_PATH_SIZE]; /* Where it is now; empty if there was none. */
  bool is_finished;
} earlier_profile;

/* Moves aside the profile at `path`. If a recorder holds the file, or it is no
 * census, changes `path` to a name beside it instead. */
int make_way(char path[HCEN_FILE_PATH_SIZE], earlier_profile *earlier);

/* Removes it if it `is_replaced` and finished. Otherwise says where it is. */
void settle_earlier_profile(const earlier_profile *earlier, bool is_replaced);

#endif
