;;; Gives each place in the program a number, and describes it once.  A place
;;; is a compiled address or a piece of SCode; the collector moves both, and
;;; rehashes the table when it does.

(declare (usual-integrations))

(define sites (make-key-weak-eqv-hash-table))
(define site-count 0)

;; Never described, so the sampler calls it [unknown].
(define undescribed-site 0)

;; Describing captures a continuation, which copies the stack into the heap.  So
;; that a deep stack does not fill it, each sample earns some words to copy.
(define most-words-to-copy 1048576)
(define words-to-copy most-words-to-copy)
(define words-in-stack 0)

(define (note-stack! words)
  (set! words-in-stack words)
  (set! words-to-copy (min most-words-to-copy (+ words-to-copy 65536))))

(define (afford-copy!)
  (and (> words-to-copy 0)
       (begin (set! words-to-copy (- words-to-copy words-in-stack)) #t)))

;; The site of one PART of PLACE: a number, or #f if it is hidden.
(define (intern-site place part describe)
  (let ((known (assv part (hash-table-ref/default sites place '()))))
    (cond (known (cdr known))
          ((or (runtime-locked?) (zero? (shim:has-room)) (not (afford-copy!)))
           undescribed-site)
          (else (add-site! place part describe)))))

(define thread/mutexes (private-binding '(runtime thread) 'thread/mutexes))
(define console-mutex
  ((private-binding '(runtime port) 'textual-port-thread-mutex)
   (if (procedure? console-i/o-port) (console-i/o-port) console-i/o-port)))
(define-integrable in-constant-space? (make-primitive-procedure 'constant? 1))

;; Describing takes mutexes of the runtime's, for its symbols, hash tables and
;; files, and an event that waits for one corrupts the scheduler.  They were
;; made before the program's, and the console's is always held.
(define (runtime-locked?)
  (any (lambda (thread)
         (any (lambda (mutex)
                (and (in-constant-space? mutex) (not (eq? mutex console-mutex))))
              (thread/mutexes thread)))
       (threads-list)))

(define (add-site! place part describe)
  (let* ((text (or-on-error (c-strings "" "" "" "" "") describe))
         (site (and text (+ site-count 1))))
    (when site
      (set! site-count site)
      (shim:describe site text (bytevector-length text)))
    (hash-table-update!/default sites place
                                (lambda (parts) (cons (cons part site) parts))
                                '())
    site))

;;;; Descriptions

;; SCOPES names the enclosing procedures, innermost first.  EXPRESSION and
;; SUBEXPRESSION are SCode, or #f.
(define (description scopes expression subexpression file)
  (let ((names (map symbol->string (filter own-name? (skip-loops scopes)))))
    (c-strings (if (pair? names) (car names) "[anonymous]")
               ((string-joiner* 'infix " ")
                (if (pair? names) (reverse (cdr names)) '()))
               (scode->text expression)
               (scode->text subexpression)
               file)))

(define (own-name? name)
  (and (interned-symbol? name)
       (not (string-prefix? "#[" (symbol->string name)))))

;; Most loops are called `loop', and MIT Scheme keeps no line to tell them
;; apart by, so a named let goes by the procedure around it, if there is one.
(define (skip-loops scopes)
  (if (and (pair? scopes)
           (any own-name? (cdr scopes))
           (or (not (own-name? (car scopes)))
               (eq? (cadr scopes) scode-lambda-name:let)))
      (skip-loops (cdr scopes))
      scopes))

;; Code that was given to `eval' may have its users' data in any constant.
(define hide-constants? #f)

(define (without-constants form)
  (cond ((or (symbol? form) (boolean? form) (null? form) (primitive-procedure? form))
         form)
        ((not (pair? form)) '...)
        ((memq (car form) '(quote quasiquote)) '...)
        (else
         (let each ((rest form))
           (if (pair? rest)
               (cons (without-constants (car rest)) (each (cdr rest)))
               (without-constants rest))))))

(define (scode->text scode)
  (if scode
      (parameterize ((param:printer-list-breadth-limit 6)
                     (param:printer-list-depth-limit 4)
                     (param:printer-string-length-limit 40)
                     (param:print-primitives-by-name? #t)
                     (param:print-uninterned-symbols-by-name? #t))
        (write-to-string
         (if hide-constants? (without-constants (unsyntax scode)) (unsyntax scode))))
      ""))

;;;; Interpreted code

(define (environment-scopes environment)
  (if (and (environment? environment) (ic-environment? environment))
      (cons (environment-procedure-name environment)
            (if (environment-has-parent? environment)
                (environment-scopes (environment-parent environment))
                '()))
      '()))

;; EXPRESSION waits in ENVIRONMENT for its element number PART.
(define (expression-site expression part environment)
  (intern-site expression part
               (lambda ()
                 (description (environment-scopes environment)
                              expression
                              (scode-element expression part)
                              ""))))

(define (scode-element expression part)
  (cond ((scode-combination? expression)
         (list-ref (cons (scode-combination-operator expression)
                         (scode-combination-operands expression))
                   part))
        ((scode-sequence? expression) (car (scode-sequence-actions expression)))
        ((scode-conditional? expression) (scode-conditional-predicate expression))
        ((scode-disjunction? expression) (scode-disjunction-predicate expression))
        ((scode-assignment? expression) (scode-assignment-value expression))
        ((scode-definition? expression) (scode-definition-value expression))
        (else #f)))

;; PROCEDURE is about to be applied.
(define (procedure-site procedure)
  (and (compound-procedure? procedure)
       (let ((code (procedure-lambda procedure)))
         (intern-site code 'body
                      (lambda ()
                        (description
                         (cons (scode-lambda-name code)
                               (environment-scopes (procedure-environment procedure)))
                         (scode-lambda-body code)
                         #f
                         ""))))))

;;;; Compiled code

(define (debug-info name)
  (private-binding '(runtime compiler-info) name))

(define dbg-block/original-parent (debug-info 'dbg-block/original-parent))
(define dbg-block/parent (debug-info 'dbg-block/parent))
(define dbg-block/procedure (debug-info 'dbg-block/procedure))
(define dbg-continuation/block (debug-info 'dbg-continuation/block))
(define dbg-continuation/source-code (debug-info 'dbg-continuation/source-code))
(define dbg-continuation? (debug-info 'dbg-continuation?))
(define dbg-procedure/block (debug-info 'dbg-procedure/block))
(define dbg-procedure/name (debug-info 'dbg-procedure/name))
(define dbg-procedure/source-code (debug-info 'dbg-procedure/source-code))
(define dbg-procedure? (debug-info 'dbg-procedure?))

(define (block-scopes block)
  (if block
      (let ((procedure (dbg-block/procedure block))
            (outer (block-scopes (or (dbg-block/original-parent block)
                                     (dbg-block/parent block)))))
        (if procedure (cons (dbg-procedure/name procedure) outer) outer))
      '()))

;; The compiler notes #(kind expression), and for some kinds which element.
(define (continuation-description continuation file)
  (let* ((source (dbg-continuation/source-code continuation))
         (length (if (vector? source) (vector-length source) 0))
         (expression (and (> length 1) (vector-ref source 1)))
         (element (if (> length 2) (vector-ref source 2) 0)))
    (description (block-scopes (dbg-continuation/block continuation))
                 expression
                 (if (exact-nonnegative-integer? element)
                     (scode-element expression element)
                     element)
                 file)))

(define (compiled-description address file)
  (let ((object (compiled-entry/dbg-object address)))
    (cond ((dbg-continuation? object) (continuation-description object file))
          ((dbg-procedure? object)
           (description (block-scopes (dbg-procedure/block object))
                        (scode-lambda-body (dbg-procedure/source-code object))
                        #f
                        file))
          (else (c-strings "" "" "" "" file)))))

(define (compiled-file address)
  (call-with-values (lambda () (compiled-entry/filename-and-index address))
    (lambda (file . rest)
      (declare (ignore rest))
      (and file (->namestring (pathname-new-type file "scm"))))))

;; The runtime's frames, and ours, are charged to the frame that called them.
(define runtime-folder (directory-namestring (compiled-file write-to-string)))
(define own-file (compiled-file add-site!))

(define (hidden-file? file)
  (or (not file)
      (string=? file own-file)
      (string=? (directory-namestring file) runtime-folder)))

(define (compiled-site address)
  (let ((address (if (compiled-closure? address)
                     (compiled-closure->entry address)
                     address)))
    (intern-site address 'compiled
                 (lambda ()
                   (let ((file (compiled-file address)))
                     (and (not (hidden-file? file))
                          (compiled-description address file)))))))
