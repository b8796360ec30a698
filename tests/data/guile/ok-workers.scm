;; Threads come and go, and each drops what it made.
(use-modules (ice-9 threads))

(define index (list->vector (map number->string (iota 50000))))

(define (work n)
  (apply + (map string-length (map number->string (iota 1000 n)))))

(do ((n 0 (+ n 1))) ((= n 120))
  (for-each join-thread
            (map (lambda (k) (call-with-new-thread (lambda () (work k)))) (list n 7)))
  (usleep 12000))
