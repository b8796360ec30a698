;;; The stack sampler, as a program sees it. See also profiler/stacks.c.

(define stack-sampling-shows-expressions? (make-parameter #t))

(define (%nanoseconds milliseconds)
  (unless (and (real? milliseconds) (<= 0 milliseconds 1e12))
    (error "with-stack-sampling: expected milliseconds, got" milliseconds))
  (exact (ceiling (* milliseconds 1e6))))

;; This is dynamic-wind spelt out, so that the thunk's frame lies directly on
;; the one at which samples stop. Any way out of the thunk stops the sampler,
;; and coming back in does not start it again.
(define (with-stack-sampling milliseconds thunk)
  (define running? #f)
  (define (stop!)
    (when running?
      (set! running? #f)
      (display (%end-sampling (stack-sampling-shows-expressions?)))))
  (%wind! values stop!)
  (%begin-sampling (%nanoseconds milliseconds) (%stack-depth))
  (set! running? #t)
  (let ((result (thunk)))
    (%unwind!)
    result))
