;;; Takes one sample, by scanning the stack's words for return addresses, where
;;; they lie.  The runtime's own parser needs a copy of the whole stack in the
;;; heap, builds a record for each frame, and fails on some frames of
;;; interrupted compiled code.

(declare (usual-integrations))

(define-integrable word-type (make-primitive-procedure 'primitive-object-type 1))
(define-integrable word-datum (make-primitive-procedure 'primitive-object-datum 1))

(define-integrable word-at (make-primitive-procedure 'primitive-object-ref 2))
(define-integrable with-type (make-primitive-procedure 'primitive-object-set-type 2))
(define-integrable with-marker (make-primitive-procedure 'with-stack-marker 3))
(define-integrable stack-end (make-primitive-procedure 'stack-top-address 0))

(define type:compiled-entry (microcode-type 'compiled-entry))
(define type:compiled-return (microcode-type 'compiled-return))
(define type:return-code (microcode-type 'return-code))
(define type:vector (microcode-type 'vector))
(define type:raw-words (microcode-type 'manifest-nm-vector))

(define code:join (microcode-return 'join-stacklets))
(define code:combination (microcode-return 'combination-save-value))
(define code:interrupt (microcode-return 'compiler-interrupt-restart))
(define codes:apply (map microcode-return '(internal-apply internal-apply-val)))
(define codes:expression
  (map microcode-return '(sequence-continue conditional-decide disjunction-decide
                          assignment-continue definition-continue)))

;; The frame of this procedure is where a span's part of the stack ends.
(define (call-in-span thunk)
  (let ((results (call-with-values thunk list)))
    (apply values results)))

(define (span-frame? address)
  (eq? (compiled-entry/block address) (compiled-entry/block call-in-span)))

;; The site of the interpreter's frame that starts at INDEX, or #f.
(define (return-code-site stack index code)
  (define-integrable (word offset) (word-at stack (fix:+ index offset)))
  (cond ((eqv? code code:combination)
         ;; The operands not yet evaluated are covered by a header of raw words.
         (expression-site (word 1) (word-datum (word 3)) (word 2)))
        ((memv code codes:expression) (expression-site (word 1) 0 (word 2)))
        ((memv code codes:apply) (procedure-site (word 3)))
        ((and (eqv? code code:interrupt)
              (eqv? (word-type (word 3)) type:compiled-entry))
         (compiled-site (word 3)))
        (else #f)))

;; Calls (VISIT site) from the innermost frame out, with `span' for the frame
;; of a span, until it returns #f.  STACK is a control point, or points into
;; the stack itself.
(define (for-each-site stack start end visit)
  (let scan ((index start))
    (define-integrable (word) (word-at stack index))
    (define (found site)
      (if (or (not site) (visit site))
          (scan (fix:+ index 1))))
    (if (fix:< index end)
        (let ((type (word-type (word))))
          (cond ((eq? type type:compiled-return)
                 (found (if (span-frame? (word)) 'span (compiled-site (word)))))
                ((eq? type type:raw-words)
                 (scan (fix:+ index (fix:+ 1 (word-datum (word))))))
                ((not (eq? type type:return-code)) (found #f))
                ((eq? (word-datum (word)) code:join)
                 (let ((rest (word-at stack (fix:+ index 1))))
                   (for-each-site rest 1 (fix:+ 1 (system-vector-length rest)) visit)))
                (else
                 (found (return-code-site stack index (word-datum (word))))))))))

(define marker-tag #x68656170636e73)
(define bytes-per-word (vector-ref (gc-space-status) 0))

;; The frames beyond the marker stay where they are for as long as it does, and
;; the collector leaves a pointer to them alone.
(define (for-each-site-of-stack visit)
  (with-marker
   (lambda ()
     (let ((words (shim:find-marker marker-tag)))
       (note-stack! words)
       (for-each-site (with-type type:vector (- (stack-end) (* words bytes-per-word)))
                      0 words visit)))
   marker-tag
   marker-tag))

(define site-buffer (bytevector))

;; Walks out to the frame of span number SPAN-LIMIT, or all the way for #f.
(define (take-sample span-limit)
  (let ((capacity (shim:begin-sample))
        (count 0)
        (spans 0))
    (define (visit site)
      (cond ((eq? site 'span)
             (shim:reach spans count)
             (set! spans (+ spans 1))
             (not (eqv? spans span-limit)))
            (else
             (bytevector-u32le-set! site-buffer (* 4 count) site)
             (set! count (+ count 1))
             (< count capacity))))
    (if (< (bytevector-length site-buffer) (* 4 capacity))
        (set! site-buffer (make-bytevector (* 4 capacity))))
    (if (> capacity 0) (for-each-site-of-stack visit))
    (shim:end-sample site-buffer count)))
