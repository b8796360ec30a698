;; holder: seen
;; An event loop carries along every event that it has handled.
(define templates (map (lambda (n) (make-string 200 #\t)) (iota 10000)))
(define (pause n) (when (zero? (modulo n 100)) (usleep 8000)))

(define (next-event n)
  (vector n (make-string 280 #\e))) ; guilty
(set! next-event next-event)

(define (event-loop)
  (let loop ((n 0) (recent '()) (seen '()))
    (pause n)
    (if (= n 20000)
        (+ (length recent) (length seen))
        (let ((event (next-event n)))
          (loop (+ n 1)
                (if (> (length recent) 9) '() (cons n recent))
                (cons event seen)))))) ; guilty

(display (event-loop))
