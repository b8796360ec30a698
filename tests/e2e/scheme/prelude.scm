;;; Comes before each of the other files here. Their output must be the same on
;;; the example interpreter and on Guile.

(import (scheme base) (scheme case-lambda) (scheme char) (scheme cxr)
        (scheme eval) (scheme file) (scheme inexact) (scheme lazy)
        (scheme read) (scheme repl) (scheme time) (scheme write)
        (only (srfi 1) any append-map delete every filter find fold fold-right
              iota last reduce remove take))

(define (show-outcome thunk)
  (guard (raised ((error-object? raised) (display "error"))
                 (else (write (list 'raised raised))))
    (call-with-values thunk (lambda results (write results))))
  (newline))

(define-syntax show
  (syntax-rules ()
    ((_ form ...) (begin (show-outcome (lambda () form)) ...))))
