;; Threads' stacks grow while the main thread collects.
(use-modules (ice-9 threads))

(define (down n) (if (zero? n) '() (cons n (down (- n 1)))))

(do ((round 0 (+ round 1))) ((= round 10))
  (let ((threads (map (lambda (n) (call-with-new-thread (lambda () (down 20000))))
                      (iota 6))))
    (gc)
    (gc)
    (unless (and-map (lambda (thread) (= 20000 (length (join-thread thread)))) threads)
      (error "a frame was lost"))))
