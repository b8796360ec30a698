;; holder: samples
;; An object made of closures keeps every observation, to give their mean.
(define zones (list->vector (map (lambda (n) (list n n n)) (iota 50000))))
(define (pause n) (when (zero? (modulo n 100)) (usleep 8000)))

(define (make-gauge name)
  (define samples '())
  (define latest #f)
  (define (observe! value)
    (set! latest value)
    (set! samples (cons (make-vector 32 value) samples))) ; guilty
  (lambda (message . arguments)
    (case message
      ((observe!) (apply observe! arguments))
      ((latest) latest)
      ((count) (length samples))
      (else name))))

(define gauges (map make-gauge '(latency)))

(do ((n 0 (+ n 1))) ((= n 20000))
  ((car gauges) 'observe! n)
  (pause n))
