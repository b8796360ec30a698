;;; The functions of shim.c, and the runtime's private names that we use.

(declare (usual-integrations))

(define (private-binding package name)
  (environment-lookup (->environment package) name))

;; An absolute library name spares the user MITSCHEME_LIBRARY_PATH.
(define (shim-function name)
  (let ((function ((private-binding '(runtime ffi) 'make-alien-function)
                   name
                   (->namestring (merge-pathnames "heapcensus" folder))
                   'long '() "shim.c")))
    ;; Looking it up takes a mutex, which a sample must not do.
    ((private-binding '(runtime ffi) 'alien-function-cache!) function)
    (lambda arguments
      (apply call-alien function arguments))))

(define shim:start (shim-function "start"))
(define shim:hides-data (shim-function "hides_data"))
(define shim:collected (shim-function "collected"))
(define shim:find-marker (shim-function "find_marker"))
(define shim:has-room (shim-function "has_room"))
(define shim:begin-span (shim-function "begin_span"))
(define shim:print-span (shim-function "print_span"))
(define shim:end-span (shim-function "end_span"))
(define shim:due (shim-function "is_due"))
(define shim:begin-sample (shim-function "begin_sample"))
(define shim:describe (shim-function "describe"))
(define shim:reach (shim-function "reach"))
(define shim:end-sample (shim-function "end_sample"))

;; The strings in UTF-8, each ended by a zero byte.
(define (c-strings . strings)
  (apply bytevector-append
         (append-map (lambda (text)
                       (list (string->utf8
                              (string-map (lambda (char)
                                            (if (char=? char #\null) #\space char))
                                          text))
                             (bytevector 0)))
                     strings)))

;; THUNK's value, or FALLBACK if it signals an error, which the program's own
;; handlers must not see.
(define (or-on-error fallback thunk)
  (call-with-current-continuation
   (lambda (return)
     (with-exception-handler
      (lambda (condition)
        (declare (ignore condition))
        (return fallback))
      thunk))))
