;; holder: current-warnings
;; Warnings gather in a parameter that is never reset.
(define current-warnings (make-parameter '()))
(define current-file (make-parameter #f))
(define keywords (map (lambda (n) (string->symbol (format #f "k~a" n))) (iota 8000)))
(define (pause n) (when (zero? (modulo n 100)) (usleep 8000)))

(define (warn! text)
  (current-warnings (cons (string-pad text 300) (current-warnings)))) ; guilty

(define (check n)
  (parameterize ((current-file n))
    (warn! (number->string n))))

(do ((n 0 (+ n 1))) ((= n 20000))
  (check n)
  (pause n))
