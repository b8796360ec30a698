;; holder: wrappers
;; The table's keys are weak, but each value points back at its key.
(define wrappers (make-weak-key-hash-table))
(define sizes (make-weak-key-hash-table))
(define atlas (make-vector 500000 0))
(define (pause n) (when (zero? (modulo n 100)) (usleep 8000)))

(define (wrap node)
  (or (hashq-ref wrappers node)
      (let ((wrapper (cons 'wrapper node))) ; guilty
        (hashq-set! wrappers node wrapper) ; guilty
        wrapper)))

(do ((n 0 (+ n 1))) ((= n 20000))
  (wrap (make-vector 36 n)) ; guilty
  (hashq-set! sizes (list n) n)
  (pause n))
