;;; Spans, and the timer event that brings the program to a safe point.  The
;;; event runs on wall time and only asks whether a sample is due; the
;;; sampler's own timer counts the ticks, on whichever clock was chosen.

(declare (usual-integrations))

;; The first file that the command line loads, other than ours.
(define (script)
  (let next ((words (member "--load" (command-line))))
    (cond ((not (and (pair? words) (pair? (cdr words)))) "")
          ((member (cadr words) '("--eval" "--args" "--")) "")
          ((or (string-prefix? "--" (cadr words))
               (equal? (pathname-name (cadr words)) "heapcensus"))
           (next (if (string-prefix? "--" (cadr words))
                     (member "--load" (cdr words))
                     (cdr words))))
          (else (cadr words)))))

;; Intervals are whole milliseconds, as the runtime's timer demands.  Zero asks
;; for no timer.
(define whole-run-interval
  (shim:start
   (c-strings (string-append "MIT Scheme " (get-subsystem-version-string "Release")))
   (c-strings (script))))

(set! hide-constants? (= 1 (shim:hides-data)))

(define span-intervals '())
(define sampled-thread (current-thread))
(define timer-event #f)

(define (recording?)
  (> whole-run-interval 0))

(define (sampling?)
  (or (recording?) (pair? span-intervals)))

;; No other thread runs meanwhile, so none can take a mutex that we need.
(define (sample-stack)
  (without-interrupts
   (lambda ()
     (if (and (sampling?) (eq? (current-thread) sampled-thread))
         (take-sample (and (not (recording?)) (length span-intervals))))
     unspecific)))

(define (reset-timer-event!)
  (let ((intervals (filter positive? (cons whole-run-interval span-intervals))))
    (if timer-event (deregister-timer-event timer-event))
    (set! timer-event
          (and (pair? intervals)
               (register-timer-event (apply min intervals) on-timer)))))

(define known-collections (car (gc-timestamp)))

(define (report-collection)
  (let ((collections (car (gc-timestamp)))
        (statistics (gc-statistics)))
    (when (and (not (= collections known-collections)) (pair? statistics))
      (set! known-collections collections)
      (shim:collected (gc-statistic/heap-left (last statistics))))))

(define (on-timer)
  ;; First, so that sampling outlives an abort for lack of stack or heap.
  (reset-timer-event!)
  (if (recording?) (report-collection))
  (if (= 1 (shim:due)) (sample-stack)))

(define (begin-span! interval clock)
  (if (zero? (shim:begin-span interval (case clock ((cpu) 0) ((wall) 1) (else -1))))
      (error "with-stack-sampling: cannot start the sampler"))
  (set! sampled-thread (current-thread))
  (set! span-intervals (cons interval span-intervals))
  (reset-timer-event!))

;; Returns the histogram.
(define (end-span! expressions?)
  (let ((text (make-bytevector (shim:print-span (if expressions? 1 0)))))
    (shim:end-span text)
    (set! span-intervals (cdr span-intervals))
    (reset-timer-event!)
    (utf8->string text)))

(define (call-sampled interval clock expressions? thunk)
  (let ((open? #t))
    (with-thread-events-blocked (lambda () (begin-span! interval clock)))
    (dynamic-wind
     (lambda () unspecific)
     (lambda () (call-in-span thunk))
     (lambda ()
       ;; A continuation may enter and leave THUNK again.
       (when open?
         (set! open? #f)
         (let ((histogram (with-thread-events-blocked
                           (lambda () (end-span! expressions?)))))
           (fresh-line)
           (write-string histogram)))))))

;; Calls THUNK, sampling its stack every MILLISECONDS, and returns its values.
;; However THUNK is left, sampling stops and the histogram is printed.  OPTIONS
;; are the symbols cpu, wall and hide-expressions.
(define (with-stack-sampling milliseconds thunk . options)
  (if (not (and (real? milliseconds) (<= 0 milliseconds 1e9)))
      (error "with-stack-sampling: not a number of milliseconds:" milliseconds))
  (guarantee thunk? thunk 'with-stack-sampling)
  (for-each (lambda (option)
              (if (not (memq option '(cpu wall hide-expressions)))
                  (error "with-stack-sampling: not cpu, wall or hide-expressions:"
                         option)))
            options)
  (cond ((and (sampling?) (not (eq? (current-thread) sampled-thread)))
         (warn "with-stack-sampling: not sampling, since another thread is")
         (thunk))
        (else
         (call-sampled (ceiling->exact milliseconds)
                       (find (lambda (option) (memq option '(cpu wall))) options)
                       (not (memq 'hide-expressions options))
                       thunk))))

(reset-timer-event!)
