;;; Prints the CPU nanoseconds that one sample takes, ours and then statprof's,
;;; at the depth given on the command line.

(use-modules (heapcensus) (statprof))

(define depth (string->number (cadr (command-line))))
(define samples (quotient 400000 (+ 40 depth)))

;; Two procedures in turn, so that no frame repeats the one before it.
(define (ping levels thunk)
  (if (zero? levels) (thunk) (+ 0 (pong (- levels 1) thunk))))
(define (pong levels thunk)
  (if (zero? levels) (thunk) (+ 0 (ping (- levels 1) thunk))))
(set! ping ping)
(set! pong pong)

(define (cost-of sample)
  (ping depth
        (lambda ()
          (define (repeat times)
            (let ((start (get-internal-run-time)))
              (do ((i 0 (+ i 1))) ((= i times)) (sample))
              (/ (- (get-internal-run-time) start) 1. times)))
          (repeat 10)
          (repeat samples))))

(define (ours)
  (with-stack-sampling 0 (lambda () (cost-of sample-stack))
                       #:port (%make-void-port "w")))

;; The period is long enough that only our calls run the handler.
(define (theirs)
  (let ((handler (@@ (statprof) profile-signal-handler))
        (cost #f))
    (statprof (lambda () (set! cost (cost-of (lambda () (handler SIGPROF) #t))))
              #:hz 2 #:port (%make-void-port "w"))
    cost))

(do ((round 0 (+ round 1))) ((= round 7))
  (format #t "~a ~a\n" (ours) (theirs)))
