;; A cache that evicts its oldest entry, and so fills early and then stays level.
(use-modules (ice-9 q))

(define cache (make-hash-table))
(define order (make-q))
(define (pause n) (when (zero? (modulo n 100)) (usleep 8000)))

(define (remember! key)
  (hashv-set! cache key (make-string 900 #\c))
  (enq! order key)
  (when (>= key 2000) (hashv-remove! cache (deq! order))))

(do ((n 0 (+ n 1))) ((= n 20000))
  (remember! n)
  (pause n))
