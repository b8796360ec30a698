#include "adapters/lua/walker.h"

/* Finding a frame takes time in proportion to its level, so the middle of a
 * very deep stack is left out. */
enum { INNERMOST_FRAMES = 2000, OUTERMOST_FRAMES = 50 };

typedef struct thread_visit {
  hcen_lua_walker *walker;
  lua_State *thread;
  hcen_lua_path *path;
  bool is_root;
  int first_level;
  int depth;
} thread_visit;

typedef void frame_visitor(const thread_visit *visit, lua_Debug *frame);

static int depth_of(lua_State *thread) {
  lua_Debug frame;
  int present = 0, absent = 1; /* As counts of frames. */
  while (lua_getstack(thread, absent - 1, &frame)) {
    present = absent;
    absent *= 2;
  }
  while (present + 1 < absent) {
    int middle = present + (absent - present) / 2;
    if (lua_getstack(thread, middle - 1, &frame))
      present = middle;
    else
      absent = middle;
  }
  return present;
}

static void flag_incomplete(const hcen_lua_walker *walker) {
  hcen_set_flags(walker->config.heap, HCEN_FRAME_INCOMPLETE);
  hcen_set_flags(walker->config.holders, HCEN_FRAME_INCOMPLETE);
}

/* Pops a value from the visited thread. */
static void reach_from_thread(const thread_visit *visit,
                              const hcen_lua_step *step) {
  lua_xmove(visit->thread, visit->walker->L, 1);
  hcen_lua_path *parent =
      visit->is_root ? visit->walker->empty_path : visit->path;
  hcen_lua_reach(visit->walker, parent, step);
}

static void reach_temporary(const thread_visit *visit) {
  hcen_lua_step_kind kind = visit->is_root ? HCEN_LUA_ROOT : HCEN_LUA_LINK;
  reach_from_thread(visit, HCEN_LUA_STEP(kind, "stack"));
}

static void reach_variables(const thread_visit *visit, lua_Debug *frame) {
  lua_getinfo(visit->thread, "S", frame);
  if (frame->linedefined < 0) return;
  hcen_lua_step step = {
      .kind = visit->is_root ? HCEN_LUA_ROOT_LOCAL : HCEN_LUA_LOCAL,
      .function = hcen_lua_function_identity(visit->walker, frame)};
  for (int n = 1; (step.name = lua_getlocal(visit->thread, frame, n)); n++) {
    if (step.name[0] == '(')
      lua_pop(visit->thread, 1);
    else
      reach_from_thread(visit, &step);
  }
}

static void reach_all_slots(const thread_visit *visit, lua_Debug *frame) {
  lua_getinfo(visit->thread, "f", frame);
  reach_temporary(visit);
  for (int n = 1; lua_getlocal(visit->thread, frame, n); n++)
    reach_temporary(visit);
  for (int vararg = -1; lua_getlocal(visit->thread, frame, vararg); vararg--)
    reach_temporary(visit);
}

/* Outermost first: those frames last, so their claims stay the same. */
static void each_frame(const thread_visit *visit, frame_visitor *visitor) {
  for (int level = visit->depth - 1; level >= visit->first_level; level--) {
    if (level >= INNERMOST_FRAMES && level < visit->depth - OUTERMOST_FRAMES) {
      flag_incomplete(visit->walker);
      level = INNERMOST_FRAMES - 1;
    }
    lua_Debug frame;
    if (lua_getstack(visit->thread, level, &frame)) visitor(visit, &frame);
    if (visit->is_root) hcen_lua_drain(visit->walker);
  }
}

/* A thread that has not started, or has returned, has values but no frame. */
static void reach_loose_values(const thread_visit *visit) {
  for (int index = lua_gettop(visit->thread); index > 0; index--) {
    lua_pushvalue(visit->thread, index);
    reach_temporary(visit);
  }
  if (visit->is_root) hcen_lua_drain(visit->walker);
}

static void visit_stack(thread_visit visit) {
  hcen_lua_walker *walker = visit.walker;
  visit.depth = depth_of(visit.thread);
  /* The innermost frame of the running thread is the walk itself. */
  visit.first_level = visit.thread == walker->L ? 1 : 0;
  hcen_lua_count(
      walker, walker->plain[LUA_TTHREAD], visit.path,
      hcen_lua_thread_bytes((uint64_t)(visit.depth - visit.first_level)));

  if (!lua_checkstack(visit.thread, 1)) {
    flag_incomplete(walker);
  } else if (visit.depth == 0) {
    reach_loose_values(&visit);
  } else {
    if (visit.path) each_frame(&visit, reach_variables);
    each_frame(&visit, reach_all_slots);
  }
}

void hcen_lua_visit_thread(hcen_lua_walker *walker, lua_State *thread,
                           hcen_lua_path *path) {
  visit_stack((thread_visit){.walker = walker, .thread = thread, .path = path});
}

void hcen_lua_visit_main_thread(hcen_lua_walker *walker, lua_State *thread) {
  hcen_lua_path *path = hcen_lua_follow(walker, walker->empty_path,
                                        HCEN_LUA_STEP(HCEN_LUA_ROOT, "stack"));
  visit_stack((thread_visit){
      .walker = walker, .thread = thread, .path = path, .is_root = true});
}
