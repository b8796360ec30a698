// Records the census that a script on standard input describes, so that tests
// of the command can choose every number. Each line is tab-separated:
//
//   identity VALUE LOOKUP [KEY TEXT]...
//   series NAME KEYS [VALUE UNIT KIND]...   KEYS: i for an identity, p a path
//   begin SERIES TIME FLAGS
//   row KEY... VALUE...                     a path is "1,2,3"
//   live BYTES
//   end
//   marker TIME TEXT
//   note KEY TEXT
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "heapcensus/record.h"

namespace {

using Words = std::vector<std::string>;

Words Split(const std::string &text, char separator) {
  Words words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, separator);) {
    words.push_back(word);
  }
  return words;
}

class Planter {
 public:
  explicit Planter(const char *path) {
    hcen_config config = {sizeof config};
    config.out = path;
    config.report = hcen_report_to_stderr;
    config.clock = [](void *self) {
      return static_cast<Planter *>(self)->now_;
    };
    config.context = this;
    recorder_ = hcen_open(&config, nullptr);
    hcen_domain_config domain = {sizeof domain, "code", Describe, this, true};
    domain_ = hcen_declare_domain(recorder_, &domain);
  }

  void Obey(const Words &words) {
    const std::string &verb = words.at(0);
    if (verb == "identity") identities_[std::stoull(words.at(1))] = words;
    if (verb == "series") Declare(words);
    if (verb == "begin") Begin(words);
    if (verb == "row") AddRow(words);
    if (verb == "live") hcen_set_live_bytes(census_, std::stoull(words.at(1)));
    if (verb == "end") hcen_end(census_);
    if (verb == "marker") Mark(words);
    if (verb == "note")
      hcen_note(recorder_, words.at(1).c_str(), words.at(2).c_str());
  }

  bool Close() {
    bool refused = hcen_last_error(recorder_)->status != HCEN_OK;
    return hcen_close(recorder_, nullptr) == HCEN_OK && !refused;
  }

 private:
  struct Series {
    hcen_series *handle;
    std::string keys;
  };

  static hcen_lookup Describe(void *self, uint64_t identity,
                              hcen_provenance *out) {
    const Words &words = static_cast<Planter *>(self)->identities_.at(identity);
    for (size_t i = 3; i + 1 < words.size(); i += 2) {
      hcen_provenance_set(out, words[i].c_str(), words[i + 1].c_str());
    }
    return static_cast<hcen_lookup>(std::stoi(words.at(2)));
  }

  void Declare(const Words &words) {
    static const char *const kKeyNames[] = {"first", "second", "third"};
    std::vector<hcen_key_column> keys;
    for (char key : words.at(2)) {
      keys.push_back({kKeyNames[keys.size()], key == 'i' ? domain_ : nullptr});
    }
    std::vector<hcen_value_column> values;
    for (size_t i = 3; i + 2 < words.size(); i += 3) {
      values.push_back({words[i].c_str(), words[i + 1].c_str(),
                        static_cast<hcen_value_kind>(std::stoi(words[i + 2]))});
    }
    hcen_series_config config = {sizeof config, words[1].c_str(),
                                 keys.data(),   keys.size(),
                                 values.data(), values.size()};
    series_[words[1]] = {hcen_declare_series(recorder_, &config), words[2]};
  }

  void Begin(const Words &words) {
    const Series &series = series_.at(words.at(1));
    now_ = std::stoull(words.at(2));
    keys_ = series.keys;
    census_ = hcen_begin(series.handle);
    hcen_set_flags(census_, std::stoul(words.at(3)));
  }

  uint64_t PathKey(const std::string &text) {
    std::vector<uint64_t> frames;
    for (const std::string &frame : Split(text, ','))
      frames.push_back(std::stoull(frame));
    return hcen_path_extend(domain_, {}, frames.data(), frames.size()).key;
  }

  void AddRow(const Words &words) {
    std::vector<uint64_t> numbers;
    for (size_t i = 1; i < words.size(); i++) {
      bool is_path = i <= keys_.size() && keys_[i - 1] == 'p';
      numbers.push_back(is_path ? PathKey(words[i]) : std::stoull(words[i]));
    }
    hcen_add_row(census_, numbers.data(), numbers.data() + keys_.size());
  }

  void Mark(const Words &words) {
    now_ = std::stoull(words.at(1));
    hcen_marker(recorder_, words.at(2).c_str());
  }

  uint64_t now_ = 0;
  hcen_recorder *recorder_;
  hcen_domain *domain_;
  hcen_census *census_ = nullptr;
  std::string keys_;
  std::map<uint64_t, Words> identities_;
  std::map<std::string, Series> series_;
};

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a bad script should abort.
int main(int count, char **arguments) {
  if (count != 2) return 2;
  Planter planter(arguments[1]);
  for (std::string line; std::getline(std::cin, line);)
    planter.Obey(Split(line, '\t'));
  return planter.Close() ? 0 : 1;
}
