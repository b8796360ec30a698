;; holder: readings
;; A variable keeps the head of a stream that is being consumed.
(use-modules (srfi srfi-41))

(define calibration (make-vector 400000 1.5))
(define (pause n) (when (zero? (modulo n 100)) (usleep 8000)))

(define-stream (sensor n)
  (stream-cons (make-list 16 n) (sensor (+ n 1)))) ; guilty

(define readings (sensor 0))

(define (average stream count)
  (let loop ((rest stream) (n 0) (sum 0))
    (pause n)
    (if (= n count)
        (/ sum count)
        (loop (stream-cdr rest) (+ n 1) (+ sum (car (stream-car rest)))))))

(display (average readings 20000))
