;; Reads ENTRIES and ROUNDS. Fills a table, replaces its entries for so many
;; rounds, says "ready", and waits for the end of its input.
(cond-expand
  (guile (define flush-output-port force-output))
  (else))
(define entries (read))
(define rounds (read))
(define sessions (make-vector entries #f))
(do ((round 0 (+ round 1))) ((> round rounds))
  (do ((key 0 (+ key 1))) ((= key entries))
    (vector-set! sessions key (list key round key round))))
(display "ready\n")
(flush-output-port)
(read)
(display (vector-length sessions))
(newline)
