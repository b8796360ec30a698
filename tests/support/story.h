// One recording that uses every feature, with what a reader must find in it.
#ifndef HCEN_TESTS_SUPPORT_STORY_H
#define HCEN_TESTS_SUPPORT_STORY_H

#include <functional>

#include "tests/support/graph.h"
#include "tests/support/recording.h"

namespace support {

class Story {
 public:
  static constexpr size_t kFramesPerRound = 4;

  // Calls `after_frame` when each frame has been ended.
  static void Tell(Recording *run, uint64_t rounds,
                   const std::function<void()> &after_frame) {
    hcen_domain *site = run->Domain("site", Describe);
    hcen_series *heap = run->Series("heap", {{"site", site}});
    hcen_series *gc =
        run->Series("gc", {}, {{"live_bytes", "bytes", HCEN_LEVEL}});
    hcen_series *stacks = run->Series("stacks", {{"stack", nullptr}},
                                      {{"samples", "count", HCEN_DELTA}});
    hcen_series *holders =
        run->Series("holders", {{"site", site}, {"chain", nullptr}});
    for (uint64_t round = 1; round <= rounds; round++) {
      run->now = round * 1000000;
      CountHeap(heap, round);
      after_frame();
      hcen_gauge(gc, &round);
      after_frame();
      SampleStack(stacks, site, round);
      after_frame();
      TraceHolders(holders, site);
      after_frame();
      hcen_marker(run->recorder, "round");
    }
    hcen_forget(site, 0, 1);
  }

  static std::vector<Frame> Frames(uint64_t rounds) {
    std::vector<Frame> frames;
    for (uint64_t round = 1; round <= rounds; round++) {
      uint64_t time = round * 1000000;
      frames.push_back({"heap",
                        time,
                        0,
                        0,
                        {{"site:0", {100 * round, 1}},
                         {"site:1", {24, 2}},
                         {"unattributed", {6, 0}}}});
      frames.push_back({"gc", time, 0, 0, {{"", {round}}}});
      frames.push_back(
          {"stacks",
           time,
           0,
           0,
           {{"[site:2 site:" + std::to_string(round % 3) + "]", {round}}}});
      frames.push_back({"holders",
                        time,
                        0,
                        0,
                        {{"site:1/[site:3]", {16, 1}},
                         {"site:0/[site:3 site:1]", {16, 1}}}});
    }
    return frames;
  }

  static Identity Provenance(uint64_t site) {
    return {HCEN_FOUND,
            {{"name", "größe" + std::to_string(site)},
             {"file", "M.hs"},
             {"line", std::to_string(10 + site)}}};
  }

 private:
  static hcen_lookup Describe(void *, uint64_t site, hcen_provenance *out) {
    for (const auto &[key, value] : Provenance(site).fields)
      hcen_provenance_set(out, key.c_str(), value.c_str());
    return HCEN_FOUND;
  }

  static void CountHeap(hcen_series *heap, uint64_t round) {
    hcen_census *census = hcen_begin(heap);
    const hcen_object objects[] = {{0, 100 * round}, {1, 8}};
    hcen_add_batch(census, objects, 2);
    if (hcen_first_visit(census, objects)) hcen_add(hcen_split(census), 1, 16);
    hcen_set_live_bytes(census, 100 * round + 30);
    hcen_end(census);
  }

  static void SampleStack(hcen_series *stacks, hcen_domain *site,
                          uint64_t round) {
    const uint64_t stack[] = {2, round % 3};
    hcen_census *census = hcen_begin(stacks);
    hcen_path path = hcen_path_extend(site, {}, stack, 2);
    hcen_add_row(census, &path.key, &round);
    hcen_end(census);
  }

  static void TraceHolders(hcen_series *holders, hcen_domain *site) {
    alignas(128) Node nodes[2] = {{1, {&nodes[1]}}, {0, {}}};
    hcen_census *census = hcen_begin(holders);
    hcen_trace_config config = TraceConfig(site);
    hcen_trace *trace = hcen_trace_begin(census, &config);
    hcen_trace_root(trace, 3, &nodes[0]);
    hcen_trace_end(trace);
    hcen_end(census);
  }
};

}  // namespace support

#endif
