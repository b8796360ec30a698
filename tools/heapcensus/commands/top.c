/* heapcensus top: the largest buckets or the hottest stacks. */
#include "tools/heapcensus/commands/top.h"

#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/cli/selection.h"
#include "tools/heapcensus/io/profiles.h"
#include "tools/heapcensus/views/rank_view.h"

/* Where objects do not know their line, samples of their allocation may. */
static int choose_origins(hcen_profile *profile, top_view *view) {
  hcen_group_key key = view->grouping.key;
  if (view->selection.series || (key != HCEN_BY_LINE && key != HCEN_BY_FILE)) {
    return STATUS_DONE;
  }
  if (scan_profile(profile) != STATUS_DONE) return STATUS_ERROR;
  if (has_origins(profile)) view->selection.series = "origins";
  return STATUS_DONE;
}

bool has_origins(const hcen_profile *profile) {
  const hcen_series_info *origins =
      hcen_catalog_find_series(hcen_profile_catalog(profile), "origins");
  return origins && hcen_catalog_bucket_count(origins) > 0;
}

static int take_snapshot(const invocation *call, hcen_profile *profile,
                         top_view *view) {
  hcen_selection *selection = &view->selection;
  if (read_selection(call, profile, selection) != STATUS_DONE) {
    return STATUS_ERROR;
  }
  view->grouping.key =
      view->whole_stacks ? HCEN_BY_ID : read_group_key(call, selection);
  selection->needs_paths |= view->whole_stacks;
  hcen_error error;
  if (choose_origins(profile, view) != STATUS_DONE) return STATUS_ERROR;
  return hcen_take_snapshot(profile, selection, &view->snapshot, &error) ==
                 HCEN_OK
             ? STATUS_DONE
             : fail_with(&error);
}

static hcen_stack_ranking stack_ranking(const invocation *call,
                                        const top_view *view) {
  if (view->selection.needs_paths) return HCEN_RANK_BUCKETS;
  return flag_given(call, "total") ? HCEN_RANK_FRAMES_BY_TOTAL
                                   : HCEN_RANK_FRAMES_BY_SELF;
}

static int rank_and_print(const invocation *call, top_view *view) {
  if (!hcen_rank_snapshot(&view->snapshot, &view->grouping,
                          stack_ranking(call, view), &view->ranking)) {
    return fail_memory();
  }
  view->shown = rows_to_show(call, view->ranking.count);
  return flag_given(call, "json") ? print_top_json(view) : print_top_text(view);
}

static int show_top(const invocation *call, hcen_profile *profile) {
  top_view view = {.profile = profile,
                   .whole_stacks = flag_given(call, "stacks"),
                   .has_executable = flag_given(call, "exe")};
  int status = take_snapshot(call, profile, &view);
  if (status == STATUS_DONE) status = rank_and_print(call, &view);
  hcen_ranking_free(&view.ranking);
  hcen_grouping_free(&view.grouping);
  hcen_snapshot_free(&view.snapshot);
  return status;
}

static int run_top(const invocation *call) {
  if (flag_given(call, "stacks") && flag_given(call, "by")) {
    return fail_usage(
        call->command,
        "--stacks shows whole stacks, and cannot group them with --by");
  }
  return with_profile(call, show_top);
}

static const flag flags[] = {
    BY_FLAG,
    TIME_FLAGS,
    SERIES_FLAGS,
    {"stacks", FLAG_SWITCH, NULL,
     "show whole stacks with their expressions, or whole chains of holders", 0},
    {"total", FLAG_SWITCH, NULL,
     "rank the frames of stacks by total, not by self", 0},
    LIMIT_FLAG,
    JSON_FLAG,
    PROFILE_FLAGS,
    {0}};

const command top_command = {
    .name = "top",
    .summary = "show the largest buckets or the hottest stacks",
    .operands = "FILE",
    .description =
        "Shows what fills the heap at its peak, or at another time. For\n"
        "stacks and cost centres it shows each frame's own count (self) and\n"
        "that of all the stacks it is in (total).\n",
    .examples =
        "heapcensus top run.census\n"
        "heapcensus top run.census --by module --at last\n"
        "heapcensus top Main.eventlog --from 49 --to 51  # a window's peak\n"
        "heapcensus top run.census --by holder\n"
        "heapcensus top run.census --stacks -n 5\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = 1,
    .run = run_top,
};
