;; Rows gather until a batch is full, and are then written out.
(define batch '())
(define written 0)
(define schema (map list (iota 60000)))
(define (pause n) (when (zero? (modulo n 100)) (usleep 8000)))

(do ((n 1 (+ n 1))) ((> n 20000))
  (set! batch (cons (make-vector 60 n) batch))
  (when (zero? (modulo n 2300))
    (set! written (+ written (length batch)))
    (set! batch '()))
  (pause n))
