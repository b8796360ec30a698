;; Tables are each built once, when first needed.
(define (table size) (delay (map number->string (iota size))))
(define countries (table 20000))
(define currencies (table 15000))
(define languages (table 25000))
(define (pause n) (when (zero? (modulo n 100)) (usleep 8000)))

(do ((n 0 (+ n 1))) ((= n 20000))
  (force countries)
  (when (> n 3000) (force currencies))
  (when (> n 7000) (force languages))
  (string-upcase (make-string 200 #\a))
  (pause n))
