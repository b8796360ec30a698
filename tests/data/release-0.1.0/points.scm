(use-modules (heapcensus) (srfi srfi-9))

(define-record-type <point> (make-point x y) point? (x point-x) (y point-y))

(define (make-points n)
  (map (lambda (i) (make-point i (random 1000))) (iota n)))

(define (sort-points points)
  (sort points (lambda (a b) (< (point-y a) (point-y b)))))

(define points
  (with-stack-sampling 1 (lambda () (sort-points (make-points 300000)))))
