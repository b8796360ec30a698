;; holder: history
;; An editor's undo history has no limit.
(use-modules (oop goops))

(define-class <buffer> ()
  (lines #:init-form (map number->string (iota 40000)) #:accessor lines)
  (history #:init-value '() #:accessor history)
  (marks #:init-value '() #:accessor marks))

(define-class <edit> ()
  (before #:init-keyword #:before))
(define (pause n) (when (zero? (modulo n 100)) (usleep 8000)))

(define-method (type! (buffer <buffer>) n)
  (let ((edit (make <edit> #:before (make-string 250 #\x)))) ; guilty
    (set! (marks buffer) (list n))
    (set! (history buffer) (cons edit (history buffer))))) ; guilty

(define scratch (make <buffer>))
(do ((n 0 (+ n 1))) ((= n 20000))
  (type! scratch n)
  (pause n))
