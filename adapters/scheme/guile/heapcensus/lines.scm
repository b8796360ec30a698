;;; Line tables.  Guile's own lookup reads a compiled file's whole table for
;;; each address; reading it once costs about two such lookups.

(define-module (heapcensus lines)
  #:use-module (srfi srfi-4)
  #:use-module (system vm debug)
  #:export (find-line))

;; By the address of a compiled file, a pair: its rows, in order of offset, and
;; the names of its source files.  Rows are unboxed to keep a census clean.
(define tables (make-hash-table))

;; Offset, place among the file names, line and column.
(define row-width 4)

(define (read-table context)
  (let* ((sources (fold-source-locations cons '() context))
         (rows (make-u32vector (* row-width (length sources))))
         (base (debug-context-base context)))
    (let fill ((sources sources) (end (u32vector-length rows)) (files '()))
      (if (null? sources)
          (cons rows (list->vector (reverse files)))
          (let* ((source (car sources))
                 (known (member (source-file source) files))
                 (all-files (if known files (cons (source-file source) files)))
                 (row (- end row-width)))
            (u32vector-set! rows row (- (source-pre-pc source) base))
            (u32vector-set! rows (+ row 1) (1- (length (or known all-files))))
            (u32vector-set! rows (+ row 2) (1+ (or (source-line source) -1)))
            (u32vector-set! rows (+ row 3) (1+ (or (source-column source) -1)))
            (fill (cdr sources) row all-files))))))

(define (table-of context)
  (let ((base (debug-context-base context)))
    (or (hashv-ref tables base)
        (let ((table (read-table context)))
          (hashv-set! tables base table)
          table))))

(define (rows-up-to rows offset)
  (let search ((low 0) (high (quotient (u32vector-length rows) row-width)))
    (let ((middle (quotient (+ low high) 2)))
      (cond ((= low high) low)
            ((<= (u32vector-ref rows (* row-width middle)) offset)
             (search (1+ middle) high))
            (else (search low middle))))))

(define (find-line context address)
  "Return the file, line and column of ADDRESS, counted from 1, or #f, 0 and 0."
  (let* ((table (table-of context))
         (rows (car table))
         (count (rows-up-to rows (- address (debug-context-base context))))
         (row (* row-width (1- count))))
    (if (zero? count)
        (values #f 0 0)
        (values (vector-ref (cdr table) (u32vector-ref rows (+ row 1)))
                (u32vector-ref rows (+ row 2))
                (u32vector-ref rows (+ row 3))))))
