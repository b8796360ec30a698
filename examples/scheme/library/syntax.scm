;;; Derived forms. The compiler knows only quote, if, set!, begin, lambda, let,
;;; define and the forms that bind macros.

(define-syntax syntax-error
  (syntax-rules ()
    ((_ message form ...) (error message 'form ...))))

;;; Libraries. All of a program's names share one space.

(define-syntax import
  (syntax-rules ()
    ((_ import-set ...) (begin))))

(define-syntax define-library
  (syntax-rules (export rename)
    ((_ name) (begin))
    ((_ name (export) . rest) (define-library name . rest))
    ((_ name (export (rename inner outer) . more) declaration ...)
     (define-library name (export . more) declaration ... (define outer inner)))
    ((_ name (export same . more) . rest) (define-library name (export . more) . rest))
    ((_ name declaration . rest) (begin declaration (define-library name . rest)))))

(define-syntax cond-expand
  (syntax-rules (else)
    ((_) (begin))
    ((_ (else . body)) (begin . body))
    ((_ (feature . body) . rest)
     (%if-feature feature (begin . body) (cond-expand . rest)))))

(define-syntax %if-feature
  (syntax-rules (and or not library scheme r7rs ieee-float heapcensus)
    ((_ (and) yes no) yes)
    ((_ (and first . rest) yes no)
     (%if-feature first (%if-feature (and . rest) yes no) no))
    ((_ (or feature ...) yes no) (%if-feature (and (not feature) ...) no yes))
    ((_ (not feature) yes no) (%if-feature feature no yes))
    ((_ (library (scheme name)) yes no) yes)
    ((_ r7rs yes no) yes)
    ((_ ieee-float yes no) yes)
    ((_ heapcensus yes no) yes)
    ((_ other yes no) no)))

;;; Conditionals

(define-syntax and
  (syntax-rules ()
    ((_) #t)
    ((_ last) last)
    ((_ first . rest) (if first (and . rest) #f))))

(define-syntax or
  (syntax-rules ()
    ((_) #f)
    ((_ last) last)
    ((_ first . rest) (let ((result first)) (if result result (or . rest))))))

(define-syntax when
  (syntax-rules ()
    ((_ test first . rest) (if test (let () first . rest)))))

(define-syntax unless
  (syntax-rules ()
    ((_ test first . rest) (if test (begin) (let () first . rest)))))

(define-syntax cond
  (syntax-rules (else =>)
    ((_) (begin))
    ((_ (else first . rest)) (begin first . rest))
    ((_ (test => receiver) . clauses)
     (let ((result test)) (if result (receiver result) (cond . clauses))))
    ((_ (test)) test)
    ((_ (test) . clauses) (or test (cond . clauses)))
    ((_ (test . body) . clauses) (if test (begin . body) (cond . clauses)))))

(define-syntax case
  (syntax-rules ()
    ((_ key clause ...) (let ((subject key)) (%case subject clause ...)))))

(define-syntax %case
  (syntax-rules (else =>)
    ((_ key) (begin))
    ((_ key (else => receiver)) (receiver key))
    ((_ key (else . body)) (begin . body))
    ((_ key ((datum ...) . action) . clauses)
     (if (memv key '(datum ...))
         (%case key (else . action))
         (%case key . clauses)))))

;;; Binding and looping

(define-syntax let*
  (syntax-rules ()
    ((_ () . body) (let () . body))
    ((_ (first . rest) . body) (let (first) (let* rest . body)))))

(define-syntax letrec*
  (syntax-rules ()
    ((_ ((name initial) ...) . body)
     (let () (define name initial) ... (let () . body)))))

(define-syntax letrec
  (syntax-rules ()
    ((_ ((name initial) ...) . body) (letrec* ((name initial) ...) . body))))

(define-syntax do
  (syntax-rules ()
    ((_ ((name initial . step) ...) (test result ...) command ...)
     (let do ((name initial) ...)
       (if test
           (begin result ...)
           (begin command ... (do (%step name . step) ...)))))))

(define-syntax %step
  (syntax-rules ()
    ((_ name) name)
    ((_ name step) step)))

(define-syntax let*-values
  (syntax-rules ()
    ((_ () . body) (let () . body))
    ((_ ((formals initial) . rest) . body)
     (apply (lambda formals (let*-values rest . body))
            (%values->list initial)))))

;; Every initial is evaluated before any name is bound.
(define-syntax let-values
  (syntax-rules ()
    ((_ ((formals initial) ...) . body)
     (%let-values ((formals initial) ...) () body))))

(define-syntax %let-values
  (syntax-rules ()
    ((_ () held body) (let*-values held . body))
    ((_ ((formals initial) . rest) (held ...) body)
     (let ((results initial))
       (%let-values rest (held ... (formals results)) body)))))

(define-syntax define-values
  (syntax-rules ()
    ((_ formals initial)
     (begin (define %results (%values->list initial))
            (apply (lambda formals #t) %results) ; Checks their number.
            (%define-each formals %results)))))

(define-syntax %define-each
  (syntax-rules ()
    ((_ () results) (begin))
    ((_ (name . rest) results)
     (begin (define name (car results)) (%define-each rest (cdr results))))
    ((_ name results) (define name results))))

(define-syntax case-lambda
  (syntax-rules ()
    ((_ (formals . body) ...)
     (lambda arguments
       (cond ((%accepts? 'formals arguments)
              (apply (lambda formals . body) arguments))
             ...
             (else (error "case-lambda: no clause takes" arguments)))))))

(define (%accepts? formals arguments)
  (if (pair? formals)
      (and (pair? arguments) (%accepts? (cdr formals) (cdr arguments)))
      (or (symbol? formals) (null? arguments))))

;; The value of an optional parameter that was gathered in a rest list.
(define-syntax %optional
  (syntax-rules ()
    ((_ rest default) (if (pair? rest) (car rest) default))))

;;; Quasiquotation. A list's length counts the quasiquotes that are open.

(define-syntax quasiquote
  (syntax-rules ()
    ((_ template) (%quasi template ()))))

(define-syntax %quasi
  (syntax-rules (quasiquote unquote unquote-splicing)
    ((_ (unquote form) ()) form)
    ((_ ((unquote-splicing form)) ()) form)
    ((_ ((unquote-splicing form) . rest) ()) (append form (%quasi rest ())))
    ((_ (unquote form) (level . outer)) (cons 'unquote (%quasi (form) outer)))
    ((_ (unquote-splicing form) (level . outer))
     (cons 'unquote-splicing (%quasi (form) outer)))
    ((_ (quasiquote form) levels)
     (list 'quasiquote (%quasi form (level . levels))))
    ((_ (first . rest) levels) (cons (%quasi first levels) (%quasi rest levels)))
    ((_ #(element ...) levels) (list->vector (%quasi (element ...) levels)))
    ((_ datum levels) 'datum)))

;;; Records

(define-syntax define-record-type
  (syntax-rules ()
    ((_ type constructor predicate (field . procedures) ...)
     (begin (define type (%record-type 'type '(field ...)))
            (%define-constructor type constructor field ...)
            (%define-predicate type predicate)
            (%define-field type field . procedures)
            ...))))

(define-syntax %define-constructor
  (syntax-rules ()
    ((_ type #f field ...) (begin))
    ((_ type (name given ...) field ...)
     (define name (%record-constructor 'name type '(given ...))))
    ((_ type name field ...) (%define-constructor type (name field ...)))))

(define-syntax %define-predicate
  (syntax-rules ()
    ((_ type #f) (begin))
    ((_ type name) (define name (%record-predicate 'name type)))))

(define-syntax %define-field
  (syntax-rules ()
    ((_ type field) (begin))
    ((_ type field accessor)
     (define accessor (%record-accessor 'accessor type 'field)))
    ((_ type field accessor modifier)
     (begin (%define-field type field accessor)
            (define modifier (%record-modifier 'modifier type 'field))))))
