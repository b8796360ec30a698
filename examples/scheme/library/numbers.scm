;;; Numbers. See also primitives/numbers.c.

(define complex? number?)
(define real? number?)
(define (rational? x) (and (number? x) (finite? x)))
(define (inexact? x) (not (exact? x)))
(define (nan? x) (not (= x x)))
(define (infinite? x) (= (abs x) +inf.0))
(define (finite? x) (< (abs x) +inf.0))
(define (even? n) (= (remainder n 2) 0))
(define (odd? n) (not (even? n)))

(define exact->inexact inexact)
(define inexact->exact exact)

(define (abs x) (if (<= x 0) (- 0 x) x))
(define (square x) (* x x))
(define (1+ x) (+ x 1))
(define (1- x) (- x 1))

;; The result is inexact if any argument is.
(define (%extreme better? first rest)
  (fold (lambda (x best)
          (let ((winner (if (or (better? x best) (nan? x)) x best)))
            (if (and (exact? x) (exact? best)) winner (inexact winner))))
        first
        rest))

(define (max first . rest) (%extreme > first rest))
(define (min first . rest) (%extreme < first rest))

(define truncate-quotient quotient)
(define truncate-remainder remainder)
(define (truncate/ n d) (values (quotient n d) (remainder n d)))

(define floor-remainder modulo)
(define (floor-quotient n d)
  (- (quotient n d) (if (= (remainder n d) (modulo n d)) 0 1)))
(define (floor/ n d) (values (floor-quotient n d) (modulo n d)))

(define (%gcd a b) (if (= b 0) (abs a) (%gcd b (remainder a b))))
(define (%lcm a b) (if (= a 0) a (abs (* b (quotient a (%gcd a b))))))
(define (gcd . numbers) (fold %gcd 0 numbers))
(define (lcm . numbers) (fold %lcm 1 numbers))

;; A flonum is an integer over a power of two.
(define (denominator x)
  (unless (finite? x) (error "denominator: expected a finite number, got" x))
  (do ((x x (* x 2))
       (power (if (exact? x) 1 1.0) (* power 2)))
      ((integer? x) power)))

(define (numerator x) (* x (denominator x)))

(define (exact-integer-sqrt n)
  (do ((root (exact (floor (sqrt n))) (- root 1)))
      ((or (= root 0) (<= root (quotient n root)))
       (values root (- n (square root))))))
