;; holder: by-path
;; Guile's own web server.  It counts visits by path, and each path is new.
(use-modules (srfi srfi-9) (sxml simple) (web request) (web server) (web uri))

(define-record-type <site>
  (make-site pages by-path)
  site?
  (pages site-pages)
  (by-path site-by-path))

(define site
  (make-site (list->vector (map (lambda (n) `(p ,(number->string n))) (iota 20000)))
             (make-hash-table)))

(define (handle request body)
  (let* ((path (uri-path (request-uri request)))
         (page (vector-ref (site-pages site) (string-length path))))
    (when (string=? path "/quit") (primitive-exit 0))
    (when (getenv "LEAK")
      (hash-set! (site-by-path site) path (cons request (make-vector 200 0)))) ; guilty
    (values '((content-type text/html))
            (lambda (port) (sxml->xml page port)))))

(let ((listener (socket PF_INET SOCK_STREAM 0)))
  (bind listener AF_INET INADDR_LOOPBACK 0)
  (listen listener 16)
  (format #t "~a~%" (sockaddr:port (getsockname listener)))
  (force-output)
  (run-server handle 'http `(#:socket ,listener)))
