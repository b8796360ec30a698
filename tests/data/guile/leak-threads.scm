;; holder: await-reply
;; Each request starts a thread that waits for a reply that never comes.
(use-modules (ice-9 threads))

(define routes (map list (iota 80000)))
(define lock (make-mutex))
(define replied (make-condition-variable))

(define (await-reply buffer)
  (with-mutex lock (wait-condition-variable replied lock))
  (u8vector-length buffer))
(set! await-reply await-reply)

(define (handle-request)
  (let ((buffer (make-u8vector 40000 0))) ; guilty
    (call-with-new-thread (lambda () (await-reply buffer))))) ; guilty

(do ((n 0 (+ n 1))) ((= n 150))
  (handle-request)
  (usleep 11000))
