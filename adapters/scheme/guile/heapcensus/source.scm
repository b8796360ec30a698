;;; Finds the name and the source of an address in compiled code.
;;;
;;; This runs inside a sample, possibly under a handler of the program's that
;;; would see any exception, so it avoids raising one: the source, which may
;;; have changed, is scanned as text and never given to `read'.

(define-module (heapcensus source)
  #:use-module (heapcensus lines)
  #:use-module (ice-9 rdelim)
  #:use-module (system vm debug)
  #:use-module (system vm program)
  #:export (locate in-same-file-as))

(define longest-expression 100)

(define (in-same-file-as procedure)
  "Return a predicate on addresses: is this in the compiled file of PROCEDURE?"
  (let* ((context (find-debug-context (program-code procedure)))
         (start (debug-context-base context))
         (end (+ start (debug-context-length context))))
    (lambda (address) (and (<= start address) (< address end)))))

(define (users-file name)
  "The path of the source file NAME, unless it is Guile's own or unreadable."
  (let ((path (or (%search-load-path name) name)))
    (and (not (string-prefix? (%library-dir) path))
         (access? path R_OK)
         (eq? 'regular (stat:type (stat path)))
         path)))

(define name-delimiters (char-set-union char-set:whitespace (char-set #\( #\))))

(define (defined-name line)
  "The name in LINE if that reads (define name or (define (name, or else #f."
  (let* ((keyword-end (and (string-prefix? "(define" line)
                           (string-index line name-delimiters 1)))
         (start (and keyword-end
                     (string-skip line name-delimiters keyword-end))))
    (and start
         (substring line start (or (string-index line name-delimiters start)
                                   (string-length line))))))

(define (index-of-column line column)
  (let scan ((index 0) (at 0))
    (cond ((or (>= at column) (= index (string-length line))) index)
          ((char=? #\tab (string-ref line index))
           (scan (1+ index) (* 8 (1+ (quotient at 8)))))
          (else (scan (1+ index) (1+ at))))))

(define (expression-at line start)
  "The list that opens at START, as far as LINE holds it."
  (let ((limit (min (string-length line) (+ start longest-expression))))
    (and (< start limit)
         (char=? #\( (string-ref line start))
         (let scan ((index (1+ start)) (depth 1) (quoted? #f))
           (cond ((zero? depth) (substring line start index))
                 ((>= index limit)
                  (string-append (substring line start limit) " ..."))
                 (else
                  (let ((char (string-ref line index)))
                    (scan (+ index (if (char=? char #\\) 2 1))
                          (cond (quoted? depth)
                                ((char=? char #\() (1+ depth))
                                ((char=? char #\)) (1- depth))
                                (else depth))
                          (not (eq? quoted? (char=? char #\")))))))))))

(define (read-context path line-number column)
  "A pair of the enclosing top-level definition's name and the expression."
  (call-with-input-file path
    (lambda (port)
      (set-port-conversion-strategy! port 'substitute)
      (let scan ((number 1) (enclosing #f))
        (let ((line (read-line port)))
          (if (eof-object? line)
              '(#f . #f)
              (let ((enclosing (if (string-prefix? "(" line)
                                   (defined-name line)
                                   enclosing)))
                (if (< number line-number)
                    (scan (1+ number) enclosing)
                    (cons enclosing
                          (expression-at line (index-of-column line (1- column))))))))))
    #:encoding "UTF-8"))

(define (locate-compiled address info)
  (call-with-values
      (lambda () (find-line (program-debug-info-context info) address))
    (lambda (file line column)
      (let* ((path (and file (users-file file)))
             (context (or (and path
                               (false-if-exception (read-context path line column)))
                          '(#f . #f)))
             (enclosing (car context))
             (name (program-debug-info-name info)))
        (vector (cond (name (symbol->string name))
                      (enclosing (string-append "lambda in " enclosing))
                      (else "lambda"))
                (and name enclosing)
                (cdr context)
                (or path file)
                line
                column)))))

(define (locate address)
  "Return #(name environment expression file line column), with #f or 0 for
what is unknown; or #f if ADDRESS is in no procedure."
  (cond ((find-program-debug-info address)
         => (lambda (info) (locate-compiled address info)))
        ((primitive-code-name address)
         => (lambda (name) (vector (symbol->string name) #f #f #f 0 0)))
        (else #f)))
