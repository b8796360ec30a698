;; Properties go away with the objects that they describe.
(define colour (make-object-property))
(define ring (make-vector 500 #f))
(define (pause n) (when (zero? (modulo n 100)) (usleep 8000)))

(do ((n 0 (+ n 1))) ((= n 20000))
  (let ((node (make-vector 20 n)))
    (set! (colour node) (make-string 200 #\r))
    (vector-set! ring (modulo n 500) node))
  (pause n))
