;;; Continuations, exceptions, parameters, promises and evaluation.

(define (call-with-values producer consumer)
  (apply consumer (%values->list (producer))))

;;; The dynamic environment, which a continuation restores

(define %handlers '())                  ; Innermost first.
(define %winders '())                   ; Innermost first.

(define-record-type winder
  (%make-winder before after handlers depth)
  #f
  (before %winder-before)
  (after %winder-after)
  (handlers %winder-handlers)
  (depth %winder-depth))

(define (%depth winders)
  (if (null? winders) 0 (%winder-depth (car winders))))

(define (%wind! before after)
  (before)
  (set! %winders
        (cons (%make-winder before after %handlers (+ (%depth %winders) 1))
              %winders)))

(define (%unwind!)
  (let ((winder (car %winders)))
    (set! %winders (cdr %winders))
    (set! %handlers (%winder-handlers winder))
    ((%winder-after winder))))

(define (%travel-to! winders)
  (cond ((eq? winders %winders))
        ((< (%depth %winders) (%depth winders))
         (%travel-to! (cdr winders))
         (set! %handlers (%winder-handlers (car winders)))
         ((%winder-before (car winders)))
         (set! %winders winders))
        (else (%unwind!) (%travel-to! winders))))

(define (dynamic-wind before thunk after)
  (%wind! before after)
  (let ((result (thunk)))
    (%unwind!)
    result))

(define (call-with-current-continuation receiver)
  (let ((frames (%capture)) (winders %winders) (handlers %handlers))
    (define (continuation . results)
      (%travel-to! winders)
      (set! %handlers handlers)
      (%resume frames (apply values results)))
    (receiver continuation)))

(define call/cc call-with-current-continuation)

;;; Exceptions

(define (%with-handlers handlers thunk)
  (let ((outer %handlers))
    (set! %handlers handlers)
    (let ((result (thunk)))
      (set! %handlers outer)
      result)))

(define (with-exception-handler handler thunk)
  (unless (procedure? handler)
    (error "with-exception-handler: expected a procedure, got" handler))
  (%with-handlers (cons handler %handlers) thunk))

(define (raise-continuable raised)
  (when (null? %handlers) (%unhandled raised))
  (let ((handler (car %handlers)))
    (%with-handlers (cdr %handlers) (lambda () (handler raised)))))

(define (raise raised)
  (raise-continuable raised)
  (set! %handlers (cdr %handlers))
  (error "an exception handler returned from" raised))

(define (error message . irritants)
  (raise (%make-error message irritants)))

(define error? error-object?)

(define-syntax guard
  (syntax-rules (else)
    ((_ (name clause ... (else . last)) . body)
     (%guard (lambda () . body)
             (lambda (name reraise) (cond clause ... (else . last)))))
    ((_ (name clause ...) . body)
     (%guard (lambda () . body)
             (lambda (name reraise) (cond clause ... (else (reraise))))))))

;; The clauses run outside the body; if none applies, the object is raised
;; again from where it first was. Each jump carries a thunk to call on arrival.
(define (%guard body clauses)
  (define (handler-for leave)
    (lambda (raised)
      ((call/cc
        (lambda (return)
          (define (reraise) (return (lambda () (raise-continuable raised))))
          (leave (lambda () (clauses raised reraise))))))))
  ((call/cc
    (lambda (leave)
      (let ((result (with-exception-handler (handler-for leave) body)))
        (lambda () result))))))

;;; Parameters. Called with one of these private keys, a parameter converts a
;;; value or takes it.

(define %convert (list 'convert))
(define %assign (list 'assign))

(define (%parameter get set convert)
  (define (parameter . request)
    (cond ((null? request) (get))
          ((eq? (car request) %convert) (convert (cadr request)))
          ((eq? (car request) %assign) (set (cadr request)))
          (else (error "a parameter takes no arguments, got" request))))
  parameter)

(define (make-parameter initial . rest)
  (let* ((convert (%optional rest values))
         (contents (convert initial)))
    (%parameter (lambda () contents) (lambda (new) (set! contents new)) convert)))

(define-syntax parameterize
  (syntax-rules ()
    ((_ ((parameter setting) ...) . body)
     (%parameterize (list parameter ...) (list setting ...) (lambda () . body)))))

(define (%parameterize parameters settings body)
  (define others (map (lambda (p setting) (p %convert setting)) parameters settings))
  (define (swap!)
    (let ((current (map (lambda (p) (p)) parameters)))
      (for-each (lambda (p other) (p %assign other)) parameters others)
      (set! others current)))
  (dynamic-wind swap! body swap!))

;;; Promises. The state is (#t . value) or (#f . thunk). A chain of delay-force
;;; shares one state, so that forcing it takes constant space.

(define-record-type promise
  (%make-promise state)
  promise?
  (state %promise-state %set-promise-state!))

(define (%forced contents) (%make-promise (cons #t contents)))

(define-syntax delay-force
  (syntax-rules ()
    ((_ form) (%make-promise (cons #f (lambda () form))))))

(define-syntax delay
  (syntax-rules ()
    ((_ form) (delay-force (%forced form)))))

(define (make-promise contents)
  (if (promise? contents) contents (%forced contents)))

(define (force promise)
  (cond ((not (promise? promise)) promise)
        ((car (%promise-state promise)) (cdr (%promise-state promise)))
        (else
         (let* ((next ((cdr (%promise-state promise))))
                (state (%promise-state promise)))
           (unless (car state)
             (set-car! state (car (%promise-state next)))
             (set-cdr! state (cdr (%promise-state next)))
             (%set-promise-state! next state))
           (force promise)))))

;;; Evaluation. There is one environment: the program's.

(define (environment . import-sets) 'program)
(define (interaction-environment) 'program)
(define (scheme-report-environment version) 'program)

(define (eval form . environment) ((%compile form)))

(define (load name . environment)
  (let ((source (%open-source name)))
    (do ((thunk (%compile-next source) (%compile-next source)))
        ((not thunk))
      (thunk))))
