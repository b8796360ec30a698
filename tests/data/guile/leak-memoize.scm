;; holder: table
;; A memoized procedure is given a fresh argument on every call.
(define dictionary (list->vector (map number->string (iota 60000))))
(define (pause n) (when (zero? (modulo n 100)) (usleep 8000)))

(define (memoize compute)
  (let ((table (make-hash-table)))
    (lambda (key)
      (or (hash-ref table key)
          (let ((value (compute key)))
            (hash-set! table key value) ; guilty
            value)))))

(define render
  (memoize (lambda (n) (make-string 300 (integer->char (+ 65 (modulo n 26))))))) ; guilty
(define square (memoize (lambda (n) (* n n))))

(do ((n 0 (+ n 1))) ((= n 20000))
  (render n)
  (square (modulo n 50))
  (pause n))
