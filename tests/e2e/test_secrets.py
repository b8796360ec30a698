"""Each interpreter's program puts what it is given into keys, values, names and
loaded text, and lets all of those grow."""

import pytest
from harness import heapcensus, heapcensus_json, need_program
from interpreters import each_interpreter
from secrets_planted import ARGUMENTS, ENVIRONMENT, assert_no_secret

pytestmark = pytest.mark.unsanitized

LUA = """local given, token = arg[2], os.getenv("TOKEN")
inbox = {[given] = {}, [token] = {}}
_G[token] = {}
local make = (loadstring or load)("return function() return {'" .. token .. "'} end")()
for round = 1, 60 do
  for _, list in ipairs{inbox[given], inbox[token], _G[token]} do
    for i = 1, 200 do list[#list + 1] = {make(), given .. round .. i} end
  end
  local stop = os.clock() + 0.004
  while os.clock() < stop do make() end
end
"""
GUILE = """(define given (caddr (command-line)))
(define token (getenv "TOKEN"))
(define inbox (make-hash-table))
(define make
  (eval-string (string-append "(lambda () (make-vector 40 \\"" token "\\"))")))
(do ((round 0 (+ round 1))) ((= round 60))
  (for-each
   (lambda (key)
     (hash-set! inbox key
                (cons (map (lambda (_) (make)) (iota 100)) (hash-ref inbox key '()))))
   (list given token (string->symbol given)))
  (usleep 4000))
"""
PYTHON = """import os, sys, threading, time, types
given, token = sys.argv[2], os.environ["TOKEN"]
inbox = {given: [], token: []}
settings = types.SimpleNamespace(**{token: []})
make = eval(f"lambda: [{token!r}] * 20")
def fill():
    for round in range(60):
        for kept in (inbox[given], inbox[token], getattr(settings, token)):
            kept += [(make(), f"{given}{round}{i}") for i in range(100)]
        time.sleep(0.004)
worker = threading.Thread(target=fill, name=given)
worker.start()
worker.join()
"""


@each_interpreter(LUA, GUILE, PYTHON)
def test_nothing_that_is_shared_has_a_secret(tmp_path, interpreter, name, text):
    (tmp_path / name).write_text(text)
    profile = tmp_path / "run.census"
    flags = ["-o", profile, "--allocations", "--sample", "1ms"]
    line = [need_program(interpreter), name, *ARGUMENTS]
    environment = {**ENVIRONMENT, "XDG_CACHE_HOME": tmp_path}
    heapcensus("run", *flags, "--", *line, cwd=tmp_path, env=environment)
    holders = heapcensus_json("top", profile, "--series", "holders", "--by", "stack")
    assert any("inbox" in row["name"] for row in holders["rows"])
    assert_no_secret(profile, cwd=tmp_path)
