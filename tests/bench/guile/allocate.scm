;;; Makes 1.4 GB of small garbage, at the depth given on the command line.

(define sink (make-vector 1024 #f))

(define (allocate)
  (do ((i 0 (+ i 1))) ((= i 8000000) 0)
    (vector-set! sink (logand i 1023)
                 (list (vector i i i) (* i 1.5) (make-string 8 #\a)))))

(define (down levels)
  (if (zero? levels) (allocate) (+ 1 (down (- levels 1)))))

(down (string->number (cadr (command-line))))
