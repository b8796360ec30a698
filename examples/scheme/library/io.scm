;;; Ports and the process. See also primitives/io.c and primitives/system.c.

(define (%port-parameter index)
  (%parameter (lambda () (%current-port index))
              (lambda (port) (%current-port index port))
              values))

(define current-input-port (%port-parameter 0))
(define current-output-port (%port-parameter 1))
(define current-error-port (%port-parameter 2))

(define (input-port? x) (and (port? x) (not (output-port? x))))
(define (textual-port? x) (and (port? x) (not (binary-port? x))))
(define (input-port-open? x) (and (input-port? x) (not (%closed-port? x))))
(define (output-port-open? x) (and (output-port? x) (not (%closed-port? x))))

(define close-input-port close-port)
(define close-output-port close-port)

(define (call-with-port port procedure)
  (let ((result (procedure port)))
    (close-port port)
    result))

(define (call-with-input-file name procedure)
  (call-with-port (open-input-file name) procedure))

(define (call-with-output-file name procedure)
  (call-with-port (open-output-file name) procedure))

(define (call-with-output-string procedure)
  (let ((port (open-output-string)))
    (procedure port)
    (get-output-string port)))

(define (%with-current parameter thunk)
  (lambda (port) (parameterize ((parameter port)) (thunk))))

(define (with-input-from-file name thunk)
  (call-with-input-file name (%with-current current-input-port thunk)))

(define (with-output-to-file name thunk)
  (call-with-output-file name (%with-current current-output-port thunk)))

(define (with-output-to-string thunk)
  (call-with-output-string (%with-current current-output-port thunk)))

;;; Reading

;; Gives `finish` a list of at most `count` items, up to `stop` or the end.
(define (%read-items read-item port count stop finish)
  (let loop ((items '()) (count count))
    (let ((item (if (= count 0) stop (read-item port))))
      (cond ((and (eof-object? item) (null? items)) item)
            ((or (eof-object? item) (eq? item stop)) (finish (reverse items)))
            (else (loop (cons item items) (- count 1)))))))

(define (%input rest) (%optional rest (current-input-port)))

(define (read-line . rest)
  (%read-items read-char (%input rest) -1 #\newline list->string))

(define (read-string count . rest)
  (%read-items read-char (%input rest) count #f list->string))

(define (read-bytevector count . rest)
  (%read-items read-u8 (%input rest) count #f list->bytevector))

(define (read-bytevector! target . rest)
  (let* ((bounds (%after-port rest))
         (room (bytevector-length (apply bytevector-copy target bounds)))
         (bytes (read-bytevector room (%input rest))))
    (cond ((eof-object? bytes) bytes)
          (else (bytevector-copy! target (%optional bounds 0) bytes)
                (bytevector-length bytes)))))

;;; Writing

(define write-simple write)

(define (%output rest) (%optional rest (current-output-port)))
(define (%after-port rest) (if (pair? rest) (cdr rest) '()))

(define (write-string string . rest)
  (display (apply string-copy string (%after-port rest)) (%output rest)))

(define (write-bytevector bytes . rest)
  (for-each (lambda (byte) (write-u8 byte (%output rest)))
            (apply bytevector->list bytes (%after-port rest))))

;;; The process

(define (command-line) %command-line)
(define (features) '(r7rs ieee-float heapcensus))

(define (exit . status)
  (%travel-to! '())
  (apply emergency-exit status))

(define (jiffies-per-second) 1000000)
(define (current-second) (/ (inexact (%calendar-jiffy)) (jiffies-per-second)))
(define (runtime) (/ (inexact (%processor-jiffy)) (jiffies-per-second)))

;; The R7RS benchmark suite asks each implementation for this.
(define (this-scheme-implementation-name) "heapcensus-scheme")
