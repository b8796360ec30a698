;; holder: retries
;; Failed jobs are queued for a retry that nobody runs.
(use-modules (ice-9 q) (ice-9 threads) (srfi srfi-9))

(define-record-type <broker>
  (make-broker lock pending retries)
  broker?
  (lock broker-lock)
  (pending broker-pending)
  (retries broker-retries))

(define broker (make-broker (make-mutex) (make-q) (make-q)))
(define postcodes (map (lambda (n) (cons n (number->string n))) (iota 30000)))
(define (pause n) (when (zero? (modulo n 100)) (usleep 8000)))

(define (submit! n)
  (with-mutex (broker-lock broker)
    (enq! (broker-pending broker) (cons n (make-u8vector 900 0))))) ; guilty

(define (work!)
  (with-mutex (broker-lock broker)
    (let ((job (deq! (broker-pending broker))))
      (when (zero? (modulo (car job) 3))
        (enq! (broker-retries broker) job))))) ; guilty

(join-thread
 (call-with-new-thread
  (lambda ()
    (do ((n 0 (+ n 1))) ((= n 20000))
      (submit! n)
      (work!)
      (pause n)))))
