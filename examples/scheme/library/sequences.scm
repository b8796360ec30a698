;;; Vectors, strings, characters and symbols. See also primitives/sequences.c.

(define (vector-map procedure . vectors)
  (list->vector (apply map procedure (map vector->list vectors))))

(define (vector-for-each procedure . vectors)
  (do ((count (apply min (map vector-length vectors)))
       (i 0 (+ i 1)))
      ((= i count))
    (if (null? (cdr vectors))
        (procedure (vector-ref (car vectors) i))
        (apply procedure (map (lambda (vector) (vector-ref vector i)) vectors)))))

(define (string-map procedure . strings)
  (list->string (apply map procedure (map string->list strings))))

(define (string-for-each procedure . strings)
  (apply for-each procedure (map string->list strings)))

(define (vector->string . part) (list->string (apply vector->list part)))
(define (string->vector . part) (list->vector (apply string->list part)))
(define (string->utf8 . part) (%string->utf8 (apply string-copy part)))
(define (utf8->string . part) (%utf8->string (apply bytevector-copy part)))

(define (digit-value char)
  (and (char-numeric? char) (- (char->integer char) (char->integer #\0))))

;;; Case

(define char-foldcase char-downcase)
(define (string-upcase string) (string-map char-upcase string))
(define (string-downcase string) (string-map char-downcase string))
(define string-foldcase string-downcase)

(define (%ignoring-case foldcase compare)
  (lambda arguments (apply compare (map foldcase arguments))))

(define char-ci=? (%ignoring-case char-foldcase char=?))
(define char-ci<? (%ignoring-case char-foldcase char<?))
(define char-ci>? (%ignoring-case char-foldcase char>?))
(define char-ci<=? (%ignoring-case char-foldcase char<=?))
(define char-ci>=? (%ignoring-case char-foldcase char>=?))
(define string-ci=? (%ignoring-case string-foldcase string=?))
(define string-ci<? (%ignoring-case string-foldcase string<?))
(define string-ci>? (%ignoring-case string-foldcase string>?))
(define string-ci<=? (%ignoring-case string-foldcase string<=?))
(define string-ci>=? (%ignoring-case string-foldcase string>=?))

;;; Symbols and booleans

(define (%all-eq? first . rest) (every (lambda (other) (eq? first other)) rest))
(define symbol=? %all-eq?)
(define boolean=? %all-eq?)
