// A trace that reads objects by their shapes.
#include <random>
#include <set>

#include "tests/support/named_heap.h"

namespace support {
namespace {

// An object is a header, a word that is no pointer, and its pointers. A header
// is the number of pointers, above the bits that follow.
enum : uintptr_t { kNamed = 1, kOnlyVisited = 2, kCountShift = 2 };
enum : uintptr_t { kTag = 1, kImmediate = 2 };
constexpr size_t kFirstPointer = 2;
constexpr size_t kSlice = 16;

using Words = const uintptr_t *;

size_t PointerCount(Words object) { return object[0] >> kCountShift; }
size_t Bytes(Words object) {
  return (kFirstPointer + PointerCount(object)) * sizeof *object;
}

class FlatHeap {
 public:
  explicit FlatHeap(hcen_config recording = {}) : run(recording) {
    words.reserve(1 << 20);
    config.visit = Visit;
    config.context = this;
    config.granule = sizeof(uintptr_t);
    config.shapes = &shapes;
    shapes.shape_of = ShapeOf;
    shapes.outside = [](void *self, const void *pointer) {
      static_cast<FlatHeap *>(self)->outsiders.insert(pointer);
    };
    shapes.immediate_mask = kImmediate;
    shapes.tag_mask = kTag;
    shapes.start = words.data();
    shapes.end = words.data() + words.capacity();
    for (const char *text : {"even", "odd"}) {
      hcen_name name{sizeof name, text, nullptr, "field"};
      fields_.push_back(hcen_intern(run.recorder, &name));
    }
  }

  uintptr_t Add(uintptr_t bits, const std::vector<uintptr_t> &pointers) {
    auto address = reinterpret_cast<uintptr_t>(words.data() + words.size());
    words.push_back(pointers.size() << kCountShift | bits);
    words.push_back(reinterpret_cast<uintptr_t>(words.data()));
    words.insert(words.end(), pointers.begin(), pointers.end());
    return address;
  }

  // Gives the roots of new objects. Each has one holder among them, and a share
  // of the pointers lead to any of the first `known` objects that were made.
  std::vector<uintptr_t> Grow(unsigned seed, size_t count, double shared,
                              size_t known = SIZE_MAX) {
    static const uintptr_t kConstants[4] = {};
    std::mt19937 random(seed);
    std::vector<uintptr_t> loose, &all = grown_;
    while (count-- > 0) {
      std::vector<uintptr_t> pointers(random() % (random() % 50 ? 4 : 40));
      for (uintptr_t &pointer : pointers) {
        const uintptr_t others[] = {
            0, reinterpret_cast<uintptr_t>(words.data()) | kImmediate,
            reinterpret_cast<uintptr_t>(&kConstants[random() % 4]) | kTag};
        pointer = others[random() % 3];
        if (!all.empty() && std::bernoulli_distribution(shared)(random)) {
          pointer = all[random() % std::min(known, all.size())];
        } else if (loose.size() > 5 && random() % 3) {
          pointer = loose.back() | (random() & kTag);
          loose.pop_back();
        }
      }
      all.push_back(Add(random() % 3, pointers));
      loose.push_back(all.back());
    }
    return loose;
  }

  // NULL for what is not followed.
  Words Child(Words object, size_t index) {
    uintptr_t word = object[kFirstPointer + index];
    auto child = reinterpret_cast<Words>(word & ~kTag);
    if (!word || (word & kImmediate)) return nullptr;
    if (child >= shapes.start && child < shapes.end) return child;
    outsiders.insert(child);
    return nullptr;
  }

  std::map<std::string, Frame> Record(const std::vector<uintptr_t> &roots) {
    visited.clear();
    outsiders.clear();
    hcen_census *census = hcen_begin_holders(run.recorder);
    hcen_trace *trace = hcen_trace_begin(census, &config);
    hcen_trace_set_apart(trace, apart_start, apart_end);
    do {
      for (size_t i = 0; i < roots.size(); i++) {
        hcen_trace_root(trace, 1000 + i % 5, reinterpret_cast<Words>(roots[i]));
        hcen_trace_run(trace);
      }
      counted_bytes = hcen_trace_bytes(trace);
    } while (hcen_trace_again(trace));
    hcen_trace_end(trace);
    hcen_end(census);
    hcen_flush(run.recorder);
    std::map<std::string, Frame> last;
    for (Frame &frame : SpelledFrames(run.bytes)) last[frame.series] = frame;
    return last;
  }

  Recording run;
  std::vector<uintptr_t> words;
  hcen_shapes shapes{sizeof shapes};
  hcen_trace_config config{sizeof config};
  const void *apart_start = nullptr, *apart_end = nullptr;
  std::multiset<Words> visited;
  std::map<Words, std::set<uint64_t>> chains;  // Of those visited.
  std::set<const void *> outsiders;
  uint64_t counted_bytes = 0;

 private:
  uint64_t Field(Words object, size_t index) const {
    return object[0] & kNamed ? fields_[index % 2] : 0;
  }

  static bool ShapeOf(void *context, const void *address, hcen_shape *shape) {
    auto object = static_cast<Words>(address);
    shape->bytes = Bytes(object);
    shape->first_pointer = kFirstPointer;
    shape->pointer_count = PointerCount(object);
    for (size_t i = 0; i < HCEN_SHAPE_POINTERS; i++)
      shape->edges[i] = static_cast<FlatHeap *>(context)->Field(object, i);
    return !(object[0] & kOnlyVisited);
  }

  static void Visit(void *context, hcen_trace *trace, const void *address,
                    uint32_t position) {
    auto &self = *static_cast<FlatHeap *>(context);
    auto object = static_cast<Words>(address);
    if (!position) self.visited.insert(object);
    self.chains[object].insert(hcen_trace_path(trace, 0).key);
    hcen_trace_count(trace, object[0], position ? 0 : Bytes(object), !position);
    size_t end = std::min(PointerCount(object), position + kSlice);
    if (end < PointerCount(object)) hcen_trace_resume(trace, end);
    while (end-- > position)
      hcen_trace_edge(trace, self.Field(object, end), self.Child(object, end));
  }

  std::vector<uint64_t> fields_;
  std::vector<uintptr_t> grown_;
};

uint64_t BytesReached(FlatHeap &heap, std::vector<uintptr_t> waiting) {
  std::set<Words> seen;
  uint64_t bytes = 0;
  while (!waiting.empty()) {
    auto object = reinterpret_cast<Words>(waiting.back());
    waiting.pop_back();
    if (!object || !seen.insert(object).second) continue;
    bytes += Bytes(object);
    for (size_t i = 0; i < PointerCount(object); i++)
      waiting.push_back(reinterpret_cast<uintptr_t>(heap.Child(object, i)));
  }
  return bytes;
}

TEST(Shapes, GiveTheFramesThatVisitsGive) {
  for (unsigned seed = 0; seed < 6; seed++) {
    FlatHeap heap;
    heap.config.shared = seed % 2;
    std::vector<uintptr_t> roots = heap.Grow(seed, 1500, 0);
    for (uintptr_t root : heap.Grow(seed + 9, 1500, 0.05 * (seed % 3), 1500))
      roots.push_back(root);
    auto read = heap.Record(roots);
    std::set<const void *> outsiders = heap.outsiders;
    EXPECT_EQ(heap.counted_bytes, heap.words.size() * sizeof(uintptr_t));
    EXPECT_EQ(read["holders"].Total(), BytesReached(heap, roots));
    for (Words object : heap.visited) {
      ASSERT_TRUE((object[0] & kOnlyVisited) ||
                  PointerCount(object) > HCEN_SHAPE_POINTERS);
    }
    heap.config.shapes = nullptr;
    auto visited = heap.Record(roots);
    EXPECT_EQ(outsiders, heap.outsiders);
    EXPECT_EQ(outsiders.size(), 4U);
    EXPECT_EQ(read["holders"].rows, visited["holders"].rows);
    EXPECT_EQ(read["shared"].rows, visited["shared"].rows);
    EXPECT_EQ(read["shared"].rows.empty(), seed % 2 == 0 || seed % 3 == 0);
  }
}

TEST(Shapes, WhatIsSetApartIsVisited) {
  FlatHeap heap;
  uintptr_t list = 0;
  for (int i = 0; i < 100000; i++) list = heap.Add(0, {list});
  Words middle = &heap.words[heap.words.size() / 2];
  heap.apart_start = middle;
  heap.apart_end = middle + 30;
  EXPECT_EQ(heap.Record({list})["holders"].Total(1), 100000U);
  for (int i = 0; i < 30; i += 3) EXPECT_EQ(heap.visited.count(middle + i), 1U);
  EXPECT_LT(heap.visited.size(), 20000U);
}

TEST(Shapes, ASurvivorGetsItsChain) {
  FlatHeap heap;
  uintptr_t sampled = heap.Add(0, {});
  uintptr_t root = heap.Add(kNamed, {heap.Add(0, {}), sampled});
  heap.config.edges_only = true;
  heap.config.survivors = hcen_survivors_open(heap.run.recorder);
  hcen_allocation sample{640, 16, reinterpret_cast<Words>(sampled)};
  hcen_survivors_add(heap.config.survivors, 7, &sample);
  EXPECT_EQ(heap.Record({root})["origins"].rows,
            (Rows{{"object:7 | object:1000 odd | object:0", {640, 40}}}));
  hcen_survivors_close(heap.config.survivors);
}

TEST(SecondPass, EndsOnceAllThatIsSharedHasBeenSeen) {
  FlatHeap heap;
  heap.config.shared = true;
  heap.config.edges_only = true;
  uintptr_t both = heap.Add(0, {heap.Add(0, {})}), list = 0;
  for (int i = 0; i < 1000; i++) list = heap.Add(kOnlyVisited, {list});
  uint64_t bytes = 5 * sizeof(uintptr_t);
  EXPECT_EQ(heap.Record({both, list, both})["shared"].rows,
            (Rows{{"object:1002 | object:1000", {bytes, 2, 1, bytes}}}));
  EXPECT_EQ(heap.visited.size(), 1000U);
}

TEST(SecondPass, GivesEachObjectOfATangleTheOwnerThatTheFirstDid) {
  FlatHeap heap;
  heap.config.shared = true;
  heap.config.edges_only = true;
  std::vector<uintptr_t> roots = heap.Grow(4, 5000, 0.3);
  std::reverse(roots.begin(), roots.end());
  EXPECT_EQ(heap.Record(roots)["holders"].Total(), BytesReached(heap, roots));
  EXPECT_GT(heap.visited.size(), 1.9 * heap.chains.size());
  for (auto &[object, chains] : heap.chains) ASSERT_EQ(chains.size(), 1U);
}

TEST(Shapes, NoFailedAllocationOrCapLeaksOrGivesAWrongTotal) {
  auto requests = [](size_t fail_at, size_t limit) {
    CheckedAllocator allocator;
    allocator.fail_at = fail_at;
    {
      hcen_config config{};
      config.allocator = allocator.Get();
      FlatHeap heap(config);
      heap.config.shared = true;
      heap.config.memory_limit = limit;
      heap.apart_start = heap.words.data();
      heap.apart_end = heap.words.data() + (fail_at % 2);
      auto frames = heap.Record(heap.Grow(1, 60, 0.1));
      if (frames.count("holders") &&
          !(frames["holders"].flags & HCEN_FRAME_INCOMPLETE)) {
        EXPECT_EQ(frames["holders"].Total(),
                  heap.words.size() * sizeof(uintptr_t));
      }
    }
    EXPECT_EQ(allocator.live_bytes + allocator.wrong_sizes, 0U) << fail_at;
    return allocator.requests;
  };
  for (size_t nth = 0; requests(nth, 0) > nth;) nth++;
  for (size_t limit = 64; limit < 8 << 20; limit *= 2)
    requests(SIZE_MAX, limit);
}

TEST(Marks, TellApartObjectsOfAVeryLargeHeap) {
  Recording run;
  hcen_census *census = hcen_begin_heap(run.recorder);
  for (bool is_first : {true, false}) {
    for (uintptr_t page = 1; page <= 9000; page++) {
      auto address = reinterpret_cast<const void *>(page << 17);
      ASSERT_EQ(hcen_first_visit(census, address), is_first) << page;
    }
  }
}

}  // namespace
}  // namespace support
