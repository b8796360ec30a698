;;; Stack sampling and heap censuses for Guile 3.  Loading this module starts
;;; a recording if the environment variable HEAPCENSUS is set.

(define-module (heapcensus)
  #:export (with-stack-sampling sample-stack heap-census census-marker))

(eval-when (load eval)
  (load-extension
   (or (search-path %load-path "heapcensus/extension.so")
       (error "heapcensus/extension.so is not on the load path:" %load-path))
   "hcen_guile_init"))

(define (check-argument valid? expected value)
  (unless valid?
    (scm-error 'wrong-type-arg "with-stack-sampling"
               "Expected ~A, got ~S" (list expected value) (list value))))

(define* (with-stack-sampling milliseconds thunk
                              #:key (expressions? #t) clock
                              (port (current-output-port)))
  "Call THUNK, sampling its stack every MILLISECONDS, and return its values.
However THUNK is left, sampling stops and the histogram goes to PORT.  CLOCK is
cpu or wall.  With zero MILLISECONDS only `sample-stack' takes samples."
  (check-argument (and (real? milliseconds) (<= 0 milliseconds 1e9))
                  "a number of milliseconds" milliseconds)
  (check-argument (procedure? thunk) "a thunk" thunk)
  (check-argument (memq clock '(#f cpu wall)) "cpu or wall" clock)
  (check-argument (output-port? port) "an output port" port)
  (let ((sampling? #t))
    (%begin-sampling (inexact->exact (ceiling (* milliseconds 1000000))) clock)
    (dynamic-wind
      (lambda () #f)
      thunk
      (lambda ()
        ;; A continuation may enter and leave THUNK again.
        (when sampling?
          (set! sampling? #f)
          (display (%end-sampling expressions?) port))))))

(%start (string-append "Guile " (version)) with-stack-sampling)
