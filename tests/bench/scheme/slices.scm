;;; Runs one slice of work for each line of input, and prints its microseconds.
;;;   scheme slices.scm calls|trees plain|histogram

(define (tak x y z)
  (if (< y x)
      (tak (tak (- x 1) y z) (tak (- y 1) z x) (tak (- z 1) x y))
      z))

(define (tree depth)
  (if (= depth 0) '() (cons (tree (- depth 1)) (tree (- depth 1)))))

(define (from-depth depth thunk)
  (if (= depth 0) (thunk) (+ 1 (from-depth (- depth 1) thunk))))

(define (calls) (tak 22 15 7))

(define (trees)
  (from-depth 200 (lambda () (do ((i 0 (+ i 1))) ((= i 100) 0) (tree 11)))))

(define work (if (equal? (cadr (command-line)) "calls") calls trees))

(define (serve)
  (do () ((eof-object? (read-line)))
    (let ((start (current-jiffy)))
      (work)
      (write (- (current-jiffy) start))
      (newline)
      (flush-output-port))))

(if (equal? (caddr (command-line)) "histogram")
    (with-stack-sampling 1 serve)
    (serve))
